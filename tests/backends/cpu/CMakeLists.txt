if(NOT TARGET spanwide-cpu)
    message(FATAL_ERROR "The tests need the cpu plugin, which is left out. ${SPANWIDE_CPU_PROBLEM}")
endif()

# The plugin is built again. With `shrink`, small cases take the threaded paths.
function(add_cpu_variant name shrink may_use_avx2 may_use_inexact_flag)
    spanwide_add_plugin(${name} "${PROJECT_SOURCE_DIR}/backend_cpu/runtime/table.c")
    target_compile_definitions(spanwide-${name} PRIVATE CPU_NAME="${name}" CPU_SHRINK=${shrink}
        CPU_MAY_USE_AVX2=${may_use_avx2} CPU_MAY_USE_INEXACT_FLAG=${may_use_inexact_flag})
    target_link_libraries(spanwide-${name} PRIVATE spanwide_cpu)
    set_target_properties(spanwide-${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
add_cpu_variant(cpu_small 10 true false)
add_cpu_variant(cpu_portable 10 false true)
add_cpu_variant(cpu_portable_unshrunk 0 false true) # shrunk runs are too short for quarters

# use_cpu(TEST BACKEND THREADS) makes that build of the plugin the test's backend.
function(use_cpu test backend threads)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT "SPANWIDE_BACKEND=${backend}"
        "SPANWIDE_BACKEND_PATH=${CMAKE_CURRENT_BINARY_DIR}" "SPANWIDE_THREADS=${threads}")
endfunction()

add_library(cpu_workers STATIC workers.c)
target_link_libraries(cpu_workers PUBLIC PkgConfig::CHECK)

set(topics affinity doubts estimates float_mode limits long_sums no_threads products recipe scratch
    threads)
if(NOT SPANWIDE_SANITIZE) # the summary has the reason, under "FORK check"
    list(APPEND topics fork)
endif()
foreach(topic IN LISTS topics)
    spanwide_add_suite(cpu_${topic} test_${topic}.c)
    target_link_libraries(test_cpu_${topic} PRIVATE cpu_workers host_helpers)
    add_dependencies(test_cpu_${topic} spanwide-cpu spanwide-cpu_small spanwide-cpu_portable)
    use_cpu(cpu_${topic} cpu 1)
endforeach()
target_link_libraries(test_cpu_affinity PRIVATE spanwide_cpu)
target_link_libraries(test_cpu_doubts PRIVATE spanwide_cpu)
set_target_properties(test_cpu_no_threads PROPERTIES ENABLE_EXPORTS ON) # its pthread_create
add_test(NAME cpu_small_limits COMMAND test_cpu_limits)
use_cpu(cpu_small_limits cpu_small 3)
add_test(NAME cpu_small_estimates COMMAND test_cpu_estimates)
use_cpu(cpu_small_estimates cpu_small 3)
add_test(NAME cpu_portable_estimates COMMAND test_cpu_estimates)
use_cpu(cpu_portable_estimates cpu_portable 2)
add_test(NAME cpu_portable_products COMMAND test_cpu_products)
use_cpu(cpu_portable_products cpu_portable 3)
add_dependencies(test_cpu_long_sums spanwide-cpu_portable_unshrunk)
add_test(NAME cpu_portable_long_sums COMMAND test_cpu_long_sums)
use_cpu(cpu_portable_long_sums cpu_portable_unshrunk 1)

foreach(backend cpu cpu_portable)
    add_test(NAME ${backend}_oracle_scans COMMAND test_oracle_scans)
    use_cpu(${backend}_oracle_scans ${backend} 1)
endforeach()

spanwide_add_suite(cpu_unloading test_unloading.c)
target_compile_definitions(test_cpu_unloading PRIVATE LIBRARY="$<TARGET_FILE:spanwide>")
target_link_libraries(test_cpu_unloading PRIVATE cpu_workers ${CMAKE_DL_LIBS})
target_link_options(test_cpu_unloading PRIVATE "LINKER:--as-needed") # drops libspanwide
use_cpu(cpu_unloading cpu_small 3)

# The variants take a share of the quick tier, by the last digits of the cases' numbers.
if(SPANWIDE_SANITIZE)
    set(share --filter "*-[13579]1/*" --filter "*-?[13579]1/*")
else()
    set(share --filter "*-3/*" --filter "*-?3/*" --filter "*-??3/*")
endif()
add_test(NAME cpu_variants_conformance COMMAND spanwide_cli conformance --no-skips
    --backend cpu_small --backend cpu_portable ${share})
use_cpu(cpu_variants_conformance cpu_small 3)
if(SPANWIDE_SANITIZE)
    return()
endif()
add_test(NAME cpu_conformance COMMAND spanwide_cli conformance --no-skips)
use_cpu(cpu_conformance cpu 2)

find_program(SPANWIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and pytest")
add_test(NAME cpu_benchmark COMMAND "${SPANWIDE_PYTHON}" -B "${PROJECT_SOURCE_DIR}/bench/cpu.py"
    --build "${PROJECT_BINARY_DIR}" --power 18 --seconds 0 C1 C2)
