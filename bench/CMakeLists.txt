# The two libraries that bench/run.py loads. They are kept out of lib/, because they are not shipped.
add_library(bench_ours MODULE idle.c ours.c)
target_link_libraries(bench_ours PRIVATE spanwide)

add_library(bench_peers MODULE peers.cu)
target_link_libraries(bench_peers PRIVATE spanwide_headers CUDA::curand CUDA::cusparse CUDA::cudart_static)

set(SPANWIDE_BENCH_CCCL "" CACHE PATH "CCCL headers to use in place of the CUDA toolkit's")
if(SPANWIDE_BENCH_CCCL)
    if(NOT EXISTS "${SPANWIDE_BENCH_CCCL}/cub/version.cuh")
        message(FATAL_ERROR "SPANWIDE_BENCH_CCCL is ${SPANWIDE_BENCH_CCCL}, which has no cub/ folder")
    endif()
    target_include_directories(bench_peers BEFORE PRIVATE "${SPANWIDE_BENCH_CCCL}")
endif()

set_target_properties(bench_ours bench_peers PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
