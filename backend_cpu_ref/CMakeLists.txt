add_library(spanwide_cpu_ref OBJECT
    binning.c cells.c element.c exact_sum.c free_memory.c histogram.c memory.c philox.c random.c reduce.c
    rounding.c scatter.c scatter_sums.c slot_sums.c table.c weights.c)
target_include_directories(spanwide_cpu_ref PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(spanwide_cpu_ref PUBLIC spanwide_headers)
