spanwide_add_suite(amd_targets test_targets.c "${PROJECT_SOURCE_DIR}/backend_hip/targets.c")
if(TARGET amd_tests)
    add_dependencies(amd_tests test_amd_targets)
endif()
