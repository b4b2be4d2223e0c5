include(../kernels/sources.cmake)
spanwide_add_plugin(cuda device.c ${SPANWIDE_KERNEL_HOST_SOURCES} ${SPANWIDE_KERNEL_DEVICE_SOURCES})
target_include_directories(spanwide-cuda PRIVATE . "${SPANWIDE_KERNEL_FOLDER}")
target_link_libraries(spanwide-cuda PRIVATE CUDA::cudart_static m)
# Histogram edges are defined with every operation rounded, so nothing may be fused.
target_compile_options(spanwide-cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo>")
install(TARGETS spanwide-cuda LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
