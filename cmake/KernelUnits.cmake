# nvcc and hipcc spend seconds on their own headers, for each source and each architecture. So the
# GPU plugins compile the kernels in a few units. Each source gets a namespace there, which keeps
# its names from meeting another's; that is why its launchers are defined as extern "C".

include("${PROJECT_SOURCE_DIR}/kernels/sources.cmake")
set(unjoined_kernels ${SPANWIDE_KERNEL_DEVICE_SOURCES})

# spanwide_join_kernels(UNIT PATTERN) adds a unit to SPANWIDE_KERNEL_UNITS, made of the remaining
# sources whose names begin with the pattern.
function(spanwide_join_kernels unit pattern)
    set(sources ${unjoined_kernels})
    list(FILTER sources INCLUDE REGEX "/(${pattern})[^/]*$")
    list(REMOVE_ITEM unjoined_kernels ${sources})
    set(unjoined_kernels ${unjoined_kernels} PARENT_SCOPE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
    set(headers "")
    set(bodies "")
    foreach(source IN LISTS sources)
        file(STRINGS "${source}" lines REGEX "^#include ")
        list(APPEND headers ${lines})
        cmake_path(GET source STEM name)
        string(APPEND bodies "namespace in_${name} {\n#include \"${name}.cu\"\n}\n")
    endforeach()
    list(JOIN headers "\n" headers)
    set(path "${PROJECT_BINARY_DIR}/kernel_units/${unit}_unit.cu")
    file(CONFIGURE OUTPUT "${path}" CONTENT "${headers}\n${bodies}" @ONLY)
    set(SPANWIDE_KERNEL_UNITS ${SPANWIDE_KERNEL_UNITS} "${path}" PARENT_SCOPE)
endfunction()

spanwide_join_kernels(parts "parts")
spanwide_join_kernels(reduce "accumulate|reduce")
spanwide_join_kernels(histogram "histogram")
spanwide_join_kernels(scatter "scatter")
spanwide_join_kernels(other "[^/]")
