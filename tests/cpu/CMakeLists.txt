if(NOT TARGET spanwide-cpu)
    message(FATAL_ERROR "The tests need the cpu plugin, which is left out. ${SPANWIDE_CPU_PROBLEM}")
endif()

# Two more builds of the plugin, in which small cases take the threaded paths.
function(add_cpu_variant name may_use_avx2 may_use_inexact_flag)
    spanwide_add_plugin(${name} "${PROJECT_SOURCE_DIR}/backend_cpu/table.c")
    target_compile_definitions(spanwide-${name} PRIVATE CPU_NAME="${name}" CPU_SHRINK=10
        CPU_MAY_USE_AVX2=${may_use_avx2} CPU_MAY_USE_INEXACT_FLAG=${may_use_inexact_flag})
    target_link_libraries(spanwide-${name} PRIVATE spanwide_cpu)
    set_target_properties(spanwide-${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
add_cpu_variant(cpu_small true false)
add_cpu_variant(cpu_portable false true)

# use_cpu(TEST BACKEND THREADS) makes that build of the plugin the test's backend.
function(use_cpu test backend threads)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT "SPANWIDE_BACKEND=${backend}"
        "SPANWIDE_BACKEND_PATH=${CMAKE_CURRENT_BINARY_DIR}" "SPANWIDE_THREADS=${threads}")
endfunction()

spanwide_add_suite(cpu_recipe test_recipe.c)
target_link_libraries(test_cpu_recipe PRIVATE spanwide_cpu_portable)

spanwide_add_suite(cpu_limits test_limits.c)
target_link_libraries(test_cpu_limits PRIVATE spanwide_test_support)
use_cpu(cpu_limits cpu 1)
add_test(NAME cpu_limits_threaded COMMAND test_cpu_limits)
use_cpu(cpu_limits_threaded cpu_small 3)
