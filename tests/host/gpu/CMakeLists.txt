# For each GPU plugin: a host that uses the vendor's runtime too, and the plugin through graphs.
# They find the plugin at run time, so building them does not build it.
add_custom_target(host_gpu)

# So that the program can be carried to a machine with a GPU and without Check.
find_library(SPANWIDE_CHECK_ARCHIVE libcheck_pic.a HINTS ${CHECK_LIBRARY_DIRS})
find_library(SPANWIDE_SUBUNIT_ARCHIVE libsubunit.a HINTS ${CHECK_LIBRARY_DIRS})
set(archives "")
if(SPANWIDE_CHECK_ARCHIVE AND SPANWIDE_SUBUNIT_ARCHIVE)
    set(archives "${SPANWIDE_CHECK_ARCHIVE}" "${SPANWIDE_SUBUNIT_ARCHIVE}")
endif()

foreach(backend cuda hip)
    if(NOT TARGET spanwide-${backend})
        continue()
    endif()
    set(runtime host_runtime_${backend})
    add_library(${runtime} STATIC runtime.c)
    target_include_directories(${runtime} PUBLIC
        "${PROJECT_SOURCE_DIR}/backend_${backend}" ${SPANWIDE_KERNEL_INCLUDES})
    target_link_libraries(${runtime} PUBLIC spanwide_headers ${CMAKE_DL_LIBS})
    if(backend STREQUAL "hip")
        string(TOUPPER "${SPANWIDE_HIP_PLATFORM}" platform)
        target_compile_definitions(${runtime} PUBLIC __HIP_PLATFORM_${platform}__)
        target_include_directories(${runtime} SYSTEM PUBLIC "${SPANWIDE_HIP_INCLUDE}")
    endif()
    if(backend STREQUAL "hip" AND SPANWIDE_HIP_PLATFORM STREQUAL "amd")
        target_link_libraries(${runtime} PUBLIC "${SPANWIDE_HIP_RUNTIME}")
    else()
        target_link_libraries(${runtime} PUBLIC CUDA::cudart_static)
    endif()

    spanwide_add_suite(host_${backend} graphs.c host.c memory.c process.c streams.c)
    target_link_libraries(test_host_${backend} PRIVATE ${archives} host_helpers ${runtime})
    target_link_options(test_host_${backend} PRIVATE "LINKER:--as-needed")
    set_target_properties(test_host_${backend} PROPERTIES
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../../lib")
    set_tests_properties(host_${backend} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)

    spanwide_add_plugin(graph-${backend} graph_plugin.c)
    target_link_libraries(spanwide-graph-${backend} PRIVATE ${runtime})
    set_target_properties(spanwide-graph-${backend} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/host")
    add_dependencies(host_gpu test_host_${backend} spanwide-graph-${backend})
endforeach()
