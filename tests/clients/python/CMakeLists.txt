if(NOT TARGET spanwide_python OR NOT TARGET spanwide_cli)
    return()
endif()

add_library(fake_gpu MODULE fake_gpu.c)
target_link_libraries(fake_gpu PRIVATE spanwide spanwide_cpu_ref m)
set_target_properties(fake_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# add_python_test(NAME TOPIC...) runs each test_TOPIC.py, in one process, on the built package.
function(add_python_test name)
    list(TRANSFORM ARGN REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/test_\\0.py")
    add_test(NAME ${name} COMMAND "${SPANWIDE_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider ${ARGN})
    set_property(TEST ${name} PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endfunction()

add_python_test(python
    accumulators docs embedding_example errors exchange failed_calls histograms indexing inputs
    keys moments pickles products random reductions results scans slow_choice)

# Its backends take the names of the real ones, so it has a process of its own.
add_python_test(python_streams streams)
set_property(TEST python_streams APPEND PROPERTY
    ENVIRONMENT "SPANWIDE_FAKE_GPU=$<TARGET_FILE:fake_gpu>")

if(TARGET spanwide-emu32)
    add_python_test(python_emulated_gpu emulated_gpu)
    use_emulator(python_emulated_gpu emu32)
endif()

spanwide_add_pytest(python_gpu_frameworks frameworks
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTEST_ADDOPTS=-rs)
set_tests_properties(python_gpu_frameworks PROPERTIES
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in " RESOURCE_LOCK gpu)

add_python_test(python_install install)
set_tests_properties(python_install PROPERTIES LABELS network COST 100)
