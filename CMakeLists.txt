cmake_minimum_required(VERSION 3.25)

file(STRINGS api/include/spanwide.h version_lines REGEX "^#define SW_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(spanwide VERSION ${version} LANGUAGES C)

option(SPANWIDE_TESTS "Build the tests, which need Check, MPFR and GMP" OFF)
option(SPANWIDE_WERROR "Treat compiler warnings as errors" OFF)
set(SPANWIDE_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Targets)

add_subdirectory(backend_cpu_ref)
add_subdirectory(api)
foreach(client conformance cli)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${client}/CMakeLists.txt")
        add_subdirectory(${client})
    endif()
endforeach()

if(SPANWIDE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
