# Built here too, so that the project's warnings, sanitizers and linter see them.
add_executable(example_first "${PROJECT_SOURCE_DIR}/examples/first.c")
target_link_libraries(example_first PRIVATE spanwide)
add_executable(example_cg "${PROJECT_SOURCE_DIR}/examples/cg.c") # mpi/test_cg.py runs it
target_link_libraries(example_cg PRIVATE spanwide)
spanwide_add_plugin(example "${PROJECT_SOURCE_DIR}/examples/backend/example.c")
set_target_properties(example_first example_cg spanwide-example PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME example_first COMMAND "${CMAKE_COMMAND}"
    "-DPROGRAM=$<TARGET_FILE:example_first>" "-DSOURCE=${PROJECT_SOURCE_DIR}/examples/first.c"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/first.cmake")

spanwide_add_suite(example_backend test_backend.c)
target_link_libraries(test_example_backend PRIVATE spanwide_test_support)
add_dependencies(test_example_backend spanwide-example)
set_tests_properties(example_backend PROPERTIES
    ENVIRONMENT "SPANWIDE_BACKEND_PATH=${CMAKE_CURRENT_BINARY_DIR}")

set(dlopen_host "${PROJECT_SOURCE_DIR}/examples/dlopen_host.c")
add_executable(example_dlopen_host "${dlopen_host}")
target_link_libraries(example_dlopen_host PRIVATE spanwide_headers ${CMAKE_DL_LIBS})
set_target_properties(example_dlopen_host PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME example_dlopen_host COMMAND "${CMAKE_COMMAND}"
    "-DPROGRAM=$<TARGET_FILE:example_dlopen_host>" "-DLIBRARY=$<TARGET_FILE:spanwide>"
    "-DREADELF=${CMAKE_READELF}" -P "${CMAKE_CURRENT_SOURCE_DIR}/dlopen_host.cmake")

add_library(dlopen_host_main OBJECT "${dlopen_host}")
target_compile_definitions(dlopen_host_main PRIVATE main=dlopen_host_main)
target_link_libraries(dlopen_host_main PRIVATE spanwide_headers)
spanwide_add_suite(example_reloading test_reloading.c)
target_compile_definitions(test_example_reloading PRIVATE LIBRARY="$<TARGET_FILE:spanwide>")
target_link_libraries(test_example_reloading PRIVATE dlopen_host_main host_usage)
target_link_options(test_example_reloading PRIVATE "LINKER:--as-needed") # drops libspanwide
set_tests_properties(example_reloading PROPERTIES ENVIRONMENT SPANWIDE_BACKEND=cpu_ref)
if(TARGET spanwide-emu32)
    add_test(NAME emu32_example_reloading COMMAND test_example_reloading)
    use_emulator(emu32_example_reloading emu32)
endif()
