find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
    message(STATUS "spanwide command: not built, because pkg-config is missing")
    return()
endif()
pkg_check_modules(JANSSON QUIET IMPORTED_TARGET GLOBAL jansson>=2.14)
pkg_check_modules(XXHASH QUIET IMPORTED_TARGET libxxhash>=0.8.0)
if(NOT JANSSON_FOUND OR NOT XXHASH_FOUND)
    message(STATUS "spanwide command: not built, because Jansson 2.14 (libjansson-dev) or "
        "xxHash 0.8 (libxxhash-dev) is missing")
    return()
endif()

find_package(Threads REQUIRED)

# A folder includes only those after it in this list: commands, stream, io, format and this one.
# spanwide-mpi links this library too, for the commands that stream.
file(GLOB core CONFIGURE_DEPENDS *.c format/*.c io/*.c stream/*.c)
add_library(spanwide_cli_core STATIC ${core}
    commands/bin_options.c commands/chart.c commands/command.c commands/data_range.c
    commands/density.c commands/grouping.c
    commands/dot.c commands/histogram.c commands/job_options.c
    commands/partition.c commands/program.c commands/reduce.c commands/result_type.c)
target_link_libraries(spanwide_cli_core PUBLIC spanwide PkgConfig::JANSSON Threads::Threads m
    PRIVATE PkgConfig::XXHASH)

add_executable(spanwide_cli commands/info.c commands/main.c commands/random.c commands/scan.c commands/scatter.c)
target_link_libraries(spanwide_cli PRIVATE spanwide_cli_core)
set_target_properties(spanwide_cli PROPERTIES OUTPUT_NAME spanwide)
spanwide_install_command(spanwide_cli spanwide.1 spanwide_command)

pkg_check_modules(MXML QUIET IMPORTED_TARGET mxml)
if(NOT MXML_FOUND)
    message(STATUS "spanwide conformance: not built, because Mini-XML 3 (libmxml-dev) is missing")
elseif(TARGET spanwide_conformance)
    file(GLOB conformance CONFIGURE_DEPENDS commands/conformance/*.c)
    target_sources(spanwide_cli PRIVATE ${conformance})
    target_compile_definitions(spanwide_cli PRIVATE SPANWIDE_HAS_CONFORMANCE)
    target_link_libraries(spanwide_cli PRIVATE spanwide_conformance PkgConfig::MXML)
endif()
