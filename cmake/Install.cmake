# What is installed. Every file finds the others by a relative path, so the tree can be moved, and
# each is in a component. docs/installing.md lists them.

include(CMakePackageConfigHelpers)
set(SPANWIDE_CONFIG_DIR "${CMAKE_INSTALL_LIBDIR}/cmake/spanwide")

# spanwide_install_library(TARGET RUNTIME_COMPONENT DEVELOPMENT_COMPONENT) also takes the calling
# folder's include/.
function(spanwide_install_library target runtime development)
    install(TARGETS ${target} EXPORT ${target}-targets
        LIBRARY COMPONENT ${runtime} NAMELINK_COMPONENT ${development}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(DIRECTORY include/ TYPE INCLUDE COMPONENT ${development})
    install(EXPORT ${target}-targets NAMESPACE spanwide::
        DESTINATION "${SPANWIDE_CONFIG_DIR}" COMPONENT ${development})
endfunction()

# spanwide_install_pkg_config(LIBRARY COMPONENT DESCRIPTION REQUIRES)
function(spanwide_install_pkg_config library component description requires)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
        BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" OUTPUT_VARIABLE to_prefix)
    file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH to_include "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    configure_file("${PROJECT_SOURCE_DIR}/cmake/library.pc.in" ${library}.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${library}.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT ${component})
endfunction()

# spanwide_install_command(TARGET MAN_PAGE COMPONENT)
function(spanwide_install_command target page component)
    install(TARGETS ${target} COMPONENT ${component})
    install(FILES ${page} DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT ${component})
endfunction()

set(version_file "${PROJECT_BINARY_DIR}/cmake/spanwide-config-version.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/spanwide-config.cmake" "${version_file}"
    DESTINATION "${SPANWIDE_CONFIG_DIR}" COMPONENT spanwide_development)
# CMAKE_INSTALL_DOCDIR would be named after a parent project.
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE"
    DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/spanwide" COMPONENT spanwide_runtime)
