find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
    message(STATUS "spanwide command: not built, because pkg-config is missing")
    return()
endif()
pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson)
if(NOT JANSSON_FOUND)
    message(STATUS "spanwide command: not built, because Jansson (libjansson-dev) is missing")
    return()
endif()

add_executable(spanwide_cli
    array_file.c
    bins.c
    command.c
    element_type.c
    histogram.c
    host_array.c
    info.c
    input_file.c
    job.c
    json.c
    main.c
    npy.c
    number.c
    output_file.c
    reduce.c
    scatter.c
    worker.c)
target_link_libraries(spanwide_cli PRIVATE spanwide PkgConfig::JANSSON m)
set_target_properties(spanwide_cli PROPERTIES OUTPUT_NAME spanwide)
install(TARGETS spanwide_cli)
