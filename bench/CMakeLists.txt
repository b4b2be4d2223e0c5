# The benchmarks load these libraries. They are kept out of lib/, because they are not shipped.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

if(TARGET spanwide-cpu)
    add_library(bench_cpu MODULE calls/ours.c calls/plain_read.c)
    target_include_directories(bench_cpu SYSTEM PRIVATE "${PTHREADPOOL_INCLUDE_DIR}")
    target_link_libraries(bench_cpu PRIVATE spanwide "${PTHREADPOOL_LIBRARY}")
    add_dependencies(bench_cpu spanwide-cpu)
endif()
if(NOT SPANWIDE_BENCH)
    return()
endif()

add_library(bench_ours MODULE calls/idle.c calls/ours.c)
target_link_libraries(bench_ours PRIVATE spanwide)

add_library(bench_peers MODULE calls/peers.cu)
target_link_libraries(bench_peers PRIVATE spanwide_headers CUDA::curand CUDA::cusparse CUDA::cudart_static)

set(SPANWIDE_BENCH_CCCL "" CACHE PATH "CCCL headers to use in place of the CUDA toolkit's")
if(SPANWIDE_BENCH_CCCL)
    if(NOT EXISTS "${SPANWIDE_BENCH_CCCL}/cub/version.cuh")
        message(FATAL_ERROR "SPANWIDE_BENCH_CCCL is ${SPANWIDE_BENCH_CCCL}, which has no cub/ folder")
    endif()
    target_include_directories(bench_peers BEFORE PRIVATE "${SPANWIDE_BENCH_CCCL}")
endif()
