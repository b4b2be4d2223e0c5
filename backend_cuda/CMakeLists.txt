spanwide_add_gpu_plugin(cuda device.c ${SPANWIDE_KERNEL_DEVICE_SOURCES})
spanwide_compile_with_nvcc(spanwide-cuda)
