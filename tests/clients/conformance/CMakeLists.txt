if(TARGET spanwide_cli)
    get_target_property(features spanwide_cli COMPILE_DEFINITIONS)
endif()
if(NOT SPANWIDE_HAS_CONFORMANCE IN_LIST features)
    message(STATUS "Tests of spanwide conformance: left out, because it is not built")
    return()
endif()

spanwide_add_suite(conformance_patterns patterns.c)
target_link_libraries(test_conformance_patterns PRIVATE spanwide_conformance)

find_program(SPANWIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and pytest")
set(programs
    "SPANWIDE_COMMAND=$<TARGET_FILE:spanwide_cli>" "PLANTED_PLUGIN=$<TARGET_FILE:spanwide-planted>")
foreach(topic command compare faults large report)
    add_test(NAME conformance_${topic}
        COMMAND "${SPANWIDE_PYTHON}" -B -m pytest -q -p no:cacheprovider test_${topic}.py
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(conformance_${topic} PROPERTIES ENVIRONMENT "${programs}")
endforeach()
spanwide_mark_large(conformance_large)
