# A plugin that plants one fault at a time. tests/conformance shows that each one is caught.
spanwide_add_plugin(planted
    combine.c edges.c histogram.c memory.c plugin.c reduce.c scatter.c weights.c)
target_link_libraries(spanwide-planted PRIVATE spanwide_cpu_ref m)
set_target_properties(spanwide-planted PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
