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
    chart.c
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
    partition.c
    random.c
    reduce.c
    result_type.c
    scatter.c
    worker.c)
target_link_libraries(spanwide_cli PRIVATE spanwide PkgConfig::JANSSON m)
set_target_properties(spanwide_cli PROPERTIES OUTPUT_NAME spanwide)
install(TARGETS spanwide_cli)

pkg_check_modules(LIBXML2 QUIET IMPORTED_TARGET libxml-2.0)
if(NOT LIBXML2_FOUND)
    message(STATUS "spanwide conformance: not built, because libxml2 (libxml2-dev) is missing")
elseif(TARGET spanwide_conformance)
    target_sources(spanwide_cli PRIVATE
        conformance.c
        conformance_compare.c
        conformance_junit.c
        conformance_report.c
        conformance_run.c)
    target_compile_definitions(spanwide_cli PRIVATE SPANWIDE_HAS_CONFORMANCE)
    target_link_libraries(spanwide_cli PRIVATE spanwide_conformance PkgConfig::LIBXML2)
endif()
