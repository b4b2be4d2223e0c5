add_library(spanwide SHARED
    array.c bins.c choice.c copy.c device.c error.c fault.c histogram.c histogram_problem.c layout.c
    listing.c loader.c memory.c operation.c plugin.c reduce.c reduce_problem.c registry.c scatter.c
    settings.c stream.c version.c)
add_library(spanwide::spanwide ALIAS spanwide)
target_link_libraries(spanwide PUBLIC spanwide_headers PRIVATE spanwide_cpu_ref ${CMAKE_DL_LIBS})
target_link_options(spanwide PRIVATE "LINKER:-z,nodelete" "LINKER:--as-needed")
set_target_properties(spanwide PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "")

install(TARGETS spanwide)
install(DIRECTORY include/ TYPE INCLUDE)
