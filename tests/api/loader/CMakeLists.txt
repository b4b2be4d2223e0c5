# Each fake is fake_plugin.c with one flaw.
set(fakes "${CMAKE_CURRENT_BINARY_DIR}/fakes")
add_custom_target(loader_fakes)
foreach(flaw NONE NO_ENTRY REFUSES WRONG_VERSION CUT_IN_REQUIRED CUT_AFTER_REQUIRED LONGER
        EMPTY_SLOT FAILS_TO_START NO_DEVICES FAILS_TO_OPEN RUNS_NO_KERNEL LIMITED)
    spanwide_add_plugin(fake-${flaw} fake_plugin.c)
    target_link_libraries(spanwide-fake-${flaw} PRIVATE spanwide_cpu_ref ${CMAKE_DL_LIBS})
    target_compile_definitions(spanwide-fake-${flaw} PRIVATE FLAW=${flaw})
    set_target_properties(spanwide-fake-${flaw} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY "${fakes}" PREFIX "" OUTPUT_NAME ${flaw})
    add_dependencies(loader_fakes spanwide-fake-${flaw})
endforeach()
target_compile_definitions(spanwide-fake-NO_ENTRY PRIVATE sw_backend_entry=misnamed_entry)

# The suites run on a copy of the library with one plugin beside it, so that the plugins in lib/
# and the machine's GPUs make no difference.
set(private "${CMAKE_CURRENT_BINARY_DIR}/private")
add_custom_target(loader_private_library
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${private}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_SONAME_FILE:spanwide>" "${private}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:spanwide-fake-NONE>"
        "${private}/libspanwide-beside.so"
    VERBATIM)

add_library(loader_sandbox OBJECT sandbox.c)
target_link_libraries(loader_sandbox PUBLIC spanwide_test_support ${CMAKE_DL_LIBS})
target_compile_definitions(loader_sandbox PRIVATE FAKES="${fakes}")
add_dependencies(loader_sandbox loader_fakes loader_private_library)

# spanwide_add_sandboxed_suite(NAME SOURCE...) is spanwide_add_suite for users of sandbox.h.
function(spanwide_add_sandboxed_suite name)
    set(private "${PROJECT_BINARY_DIR}/tests/loader/private")
    spanwide_add_suite(${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE loader_sandbox)
    set_target_properties(test_${name} PROPERTIES BUILD_RPATH "${private}")
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${private}")
endfunction()

foreach(topic plugins choices search registered devices free_memory log size_settings)
    spanwide_add_sandboxed_suite(loader_${topic} test_${topic}.c)
endforeach()
target_link_libraries(test_loader_registered PRIVATE spanwide_cpu_ref)
target_link_libraries(test_loader_devices PRIVATE spanwide_cpu_ref)
target_link_libraries(test_loader_free_memory PRIVATE spanwide_cpu_ref)

# A locale with a decimal comma, whichever ones the machine has. localedef's status 1 is for the
# categories that are left out.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
add_custom_command(OUTPUT "${locales}/comma/LC_NUMERIC"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${locales}"
    COMMAND localedef --force --quiet -f comma.charmap -i comma.locale "${locales}/comma"
        || test -s "${locales}/comma/LC_NUMERIC"
    DEPENDS comma.charmap comma.locale WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
add_custom_target(loader_locale DEPENDS "${locales}/comma/LC_NUMERIC")
add_dependencies(loader_sandbox loader_locale)
target_compile_definitions(loader_sandbox PRIVATE LOCALES="${locales}")

add_executable(loader_probe probe.c)
target_link_libraries(loader_probe PRIVATE spanwide)
set_target_properties(loader_probe PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" SKIP_BUILD_RPATH ON)

add_test(NAME loader_moved_tree COMMAND "${CMAKE_COMMAND}"
    "-DLIBRARY=$<TARGET_SONAME_FILE:spanwide>"
    "-DPLUGIN=$<TARGET_FILE:spanwide-fake-NONE>" "-DPROBE=$<TARGET_FILE:loader_probe>"
    "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/moved" -P "${CMAKE_CURRENT_SOURCE_DIR}/moved_tree.cmake")

add_test(NAME loader_symbols COMMAND "${CMAKE_COMMAND}"
    "-DLIBRARY=$<TARGET_FILE:spanwide>" "-DPLUGIN=$<TARGET_FILE:spanwide-fake-NONE>"
    "-DHEADERS=${PROJECT_SOURCE_DIR}/api/include" "-DSANITIZE=${SPANWIDE_SANITIZE}"
    "-DNM=${CMAKE_NM}" "-DREADELF=${CMAKE_READELF}" -P "${CMAKE_CURRENT_SOURCE_DIR}/symbols.cmake")
