if(NOT TARGET spanwide_cli)
    message(STATUS "Tests of the spanwide command: left out, because it is not built")
    return()
endif()

# Debian's python3-numpy and python3-pytest serve /usr/bin/python3, whichever one is on the PATH.
find_program(SPANWIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and pytest")

foreach(plugin apart late)
    spanwide_add_plugin(${plugin} fixtures/${plugin}_plugin.c)
    target_link_libraries(spanwide-${plugin} PRIVATE spanwide_cpu_ref m)
    set_target_properties(spanwide-${plugin} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

add_library(no_tmpfile MODULE fixtures/no_tmpfile.c)
set_target_properties(no_tmpfile PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(cli_mistaken fixtures/mistaken.c)
target_link_libraries(cli_mistaken PRIVATE spanwide_cli_core)
set_target_properties(cli_mistaken PROPERTIES
    OUTPUT_NAME mistaken RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

add_executable(cli_joint fixtures/joint.c)
target_link_libraries(cli_joint PRIVATE spanwide)
set_target_properties(cli_joint PROPERTIES
    OUTPUT_NAME joint RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

file(GLOB modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REPLACE test_ cli_ name "${name}")
    spanwide_add_pytest(${name} ${module} "SPANWIDE_COMMAND=$<TARGET_FILE:spanwide_cli>")
endforeach()
