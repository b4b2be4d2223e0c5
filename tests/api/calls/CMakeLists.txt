add_library(api_helpers STATIC operations.c spy.c spy_events.c)
target_link_libraries(api_helpers PUBLIC spanwide_test_support PRIVATE spanwide_cpu_ref)

foreach(topic allocator along_axis arguments bin_edges copies declarations errors events faults float_mode histogram_slots
        histograms keys memory memory_limit moments operands pinned products reductions scans scatters
        scratch sizes streams
        views zeros)
    spanwide_add_suite(api_${topic} test_${topic}.c)
    target_link_libraries(test_api_${topic} PRIVATE api_helpers)
endforeach()
target_link_libraries(test_api_declarations PRIVATE spanwide_cpu_ref)
target_link_libraries(test_api_histogram_slots PRIVATE spanwide_cpu_ref)
target_link_libraries(test_api_reductions PRIVATE spanwide_cpu_ref)
target_link_libraries(test_api_scatters PRIVATE spanwide_cpu_ref)
target_sources(test_api_along_axis PRIVATE ../../backends/oracle/seeded.c)
target_sources(test_api_scans PRIVATE ../../backends/oracle/seeded.c)
target_sources(test_api_views PRIVATE ../../backends/oracle/seeded.c)

# This suite asks for more memory than there is, which AddressSanitizer would treat as a bug.
set_tests_properties(api_sizes PROPERTIES
    ENVIRONMENT_MODIFICATION "ASAN_OPTIONS=path_list_append:allocator_may_return_null=1")
