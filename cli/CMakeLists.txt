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
    command.c
    info.c
    json.c
    main.c
    output_file.c)
target_link_libraries(spanwide_cli PRIVATE spanwide PkgConfig::JANSSON m)
set_target_properties(spanwide_cli PROPERTIES OUTPUT_NAME spanwide)
install(TARGETS spanwide_cli)
