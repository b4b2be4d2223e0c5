# A plugin that plants one fault at a time. tests/clients/conformance shows that each one is caught.
spanwide_add_plugin(planted
    blocks.c booleans.c cells.c combine.c edges.c fused.c histogram_faults.c keys.c memory.c
    moments.c plugin.c products.c random.c reduce.c scan.c scatter.c weights.c)
set(fusing -O2 -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND fusing -mfma)
endif()
set_source_files_properties(fused.c PROPERTIES COMPILE_OPTIONS "${fusing}")
target_link_libraries(spanwide-planted PRIVATE spanwide_cpu_ref m)
set_target_properties(spanwide-planted PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
