# The settings that every target shares, and the shape of a plugin.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    find_program(SPANWIDE_CCACHE ccache DOC "The compiler cache, or OFF")
    foreach(language C CXX CUDA HIP)
        if(SPANWIDE_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER
                AND NOT DEFINED ENV{CMAKE_${language}_COMPILER_LAUNCHER})
            set(CMAKE_${language}_COMPILER_LAUNCHER "${SPANWIDE_CCACHE}")
        endif()
    endforeach()
else()
    # What a parent has chosen for its own code would change results, join sources that reuse
    # names, or give the plugins names that the library does not look for.
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-fast-math>")
    set(CMAKE_UNITY_BUILD OFF)
    foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
        string(TOUPPER "${configuration}" configuration)
        set(CMAKE_${configuration}_POSTFIX "")
    endforeach()
endif()

# The build tree has the installed layout and relative run paths, so it works wherever it is moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}" "$ORIGIN/../lib")
list(REMOVE_DUPLICATES CMAKE_INSTALL_RPATH)
# Otherwise CMake adds the toolkits' folders, CUDA's stubs among them, and pads the path with empty
# entries, which mean the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

set(SPANWIDE_WARNINGS -Wall -Wextra -Wconversion -Wshadow)
if(SPANWIDE_WERROR)
    list(APPEND SPANWIDE_WARNINGS -Werror)
endif()

# Histogram edges are defined with every operation rounded, so nothing may be fused.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${SPANWIDE_WARNINGS};-ffp-contract=off>")
add_compile_definitions("$<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>")

if(SPANWIDE_SANITIZE)
    set(sanitize -fsanitize=${SPANWIDE_SANITIZE} -fno-sanitize-recover=all)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitize};-fno-omit-frame-pointer>")
    add_link_options(${sanitize})
endif()

if(SPANWIDE_FUZZ)
    if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
        message(FATAL_ERROR "SPANWIDE_FUZZ is ON, but the C compiler is not Clang")
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link>")
endif()

# A private header is included by its path from the root.
include_directories("${PROJECT_SOURCE_DIR}")

add_library(spanwide_headers INTERFACE)
target_include_directories(spanwide_headers INTERFACE "${PROJECT_SOURCE_DIR}/api/include")

# spanwide_add_plugin(NAME SOURCE...) builds lib/libspanwide-NAME.so as the target spanwide-NAME.
function(spanwide_add_plugin name)
    set(exports "${PROJECT_SOURCE_DIR}/cmake/plugin.map")
    add_library(spanwide-${name} MODULE ${ARGN})
    target_link_libraries(spanwide-${name} PRIVATE spanwide_headers)
    target_link_options(spanwide-${name} PRIVATE
        "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
    set_target_properties(spanwide-${name} PROPERTIES LINK_DEPENDS "${exports}" INSTALL_RPATH "")
endfunction()

include(Kernels)

# spanwide_add_gpu_plugin(NAME SOURCE...) builds and installs a plugin from the host half of
# kernels/, against the vendor.h in the calling folder. The caller adds the device half.
function(spanwide_add_gpu_plugin name)
    spanwide_add_plugin(${name} ${ARGN} ${SPANWIDE_KERNEL_HOST_SOURCES})
    target_include_directories(spanwide-${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    find_package(Threads REQUIRED)
    target_link_libraries(spanwide-${name} PRIVATE Threads::Threads m)
    target_link_options(spanwide-${name} PRIVATE "LINKER:--as-needed")
    install(TARGETS spanwide-${name}
        LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT spanwide_${name})
endfunction()
