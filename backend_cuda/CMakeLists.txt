spanwide_add_gpu_plugin(cuda device.c ${SPANWIDE_KERNEL_UNITS})
spanwide_compile_with_nvcc(spanwide-cuda)
