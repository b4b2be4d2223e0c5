# Finds what the CPU plugin needs. Sets SPANWIDE_CPU_PROBLEM, or else SPANWIDE_CPU_SUMMARY.

find_path(PTHREADPOOL_INCLUDE_DIR pthreadpool.h)
find_library(PTHREADPOOL_LIBRARY pthreadpool)
if(NOT PTHREADPOOL_INCLUDE_DIR OR NOT PTHREADPOOL_LIBRARY)
    set(SPANWIDE_CPU_PROBLEM "pthreadpool was not found (Debian's libpthreadpool-dev)")
elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    set(SPANWIDE_CPU_PROBLEM "GCC is ${CMAKE_C_COMPILER_VERSION}, and its vectors need 12")
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(SPANWIDE_CPU_SUMMARY "pthreadpool, for AVX2 and for any x86-64")
else()
    set(SPANWIDE_CPU_SUMMARY "pthreadpool")
endif()
