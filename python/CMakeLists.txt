# The Python package: in a wheel, when pip builds it, and as python/spanwide in the tests' build.
# A sanitized library cannot be loaded into a plain interpreter.
if(NOT SKBUILD AND (NOT SPANWIDE_TESTS OR SPANWIDE_SANITIZE))
    return()
endif()

if(SKBUILD)
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
else()
    find_program(SPANWIDE_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and pytest")
    set(Python_EXECUTABLE "${SPANWIDE_PYTHON}")
    find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
    if(NOT Python_FOUND)
        spanwide_report(python "left out: it needs Python 3.11 or later and its headers (python3-dev)")
        return()
    endif()
endif()

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT DLPACK_INCLUDE_DIR)
    message(FATAL_ERROR "The Python package needs DLPack's header: Debian's libdlpack-dev, or "
        "conda-forge's dlpack. DLPACK_INCLUDE_DIR names the folder that holds dlpack/.")
endif()

set(package "${CMAKE_CURRENT_BINARY_DIR}/spanwide")
add_library(spanwide_python MODULE
    native/accumulator.c native/arguments.c native/array.c native/bins.c native/call.c
    native/call_type.c native/copies.c native/device.c native/dots.c native/exchange.c
    native/histograms.c native/indexing.c native/keys.c native/module.c native/operands.c
    native/products.c native/random.c native/reclaim.c native/reductions.c native/results.c
    native/scans.c native/storage.c native/streams.c native/view.c)
set_target_properties(spanwide_python PROPERTIES
    OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")
# This one reaches PyTorch through DLPack alone, so the build does not need it.
add_library(spanwide_tensors MODULE
    native_torch/gpu_streams.c native_torch/module.c native_torch/queues.c)
set_target_properties(spanwide_tensors PROPERTIES
    OUTPUT_NAME _tensors LIBRARY_OUTPUT_DIRECTORY "${package}/torch" INSTALL_RPATH "$ORIGIN/../lib")
add_dependencies(spanwide_python spanwide_tensors)
foreach(module spanwide_python spanwide_tensors)
    target_compile_definitions(${module} PRIVATE Py_LIMITED_API=0x030b0000)
    target_include_directories(${module} SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
    target_link_libraries(${module} PRIVATE spanwide Python::Module m)
    set_target_properties(${module} PROPERTIES PREFIX "" SUFFIX .abi3.so)
endforeach()
spanwide_report(python "built for CPython 3.11 and later")

if(NOT SKBUILD)
    file(MAKE_DIRECTORY "${package}/torch")
    file(GLOB_RECURSE modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/spanwide" CONFIGURE_DEPENDS spanwide/*.py)
    foreach(name IN LISTS modules)
        file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/spanwide/${name}" "${package}/${name}" SYMBOLIC)
    endforeach()
    foreach(path "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
            "${PROJECT_BINARY_DIR}/summary.txt")
        cmake_path(GET path FILENAME name)
        file(CREATE_LINK "${path}" "${package}/${name}" SYMBOLIC)
    endforeach()
    return()
endif()

# pip hides the build's output, so the command is never left out unasked.
option(SPANWIDE_COMMAND "Put the spanwide command in the wheel" ON)
if(SPANWIDE_COMMAND AND NOT (TARGET spanwide_conformance AND MXML_FOUND))
    message(FATAL_ERROR "The spanwide command needs pkg-config, Jansson, Mini-XML and xxHash"
        "\n (Debian's pkg-config libjansson-dev libmxml-dev libxxhash-dev)."
        "\n To do without it, set SKBUILD_CMAKE_DEFINE=SPANWIDE_COMMAND=OFF")
endif()

# A wheel holds no links, so the library goes in under its soname alone. The built files already
# have the run paths for this layout.
add_custom_target(wheel DEPENDS spanwide_python)
install(TARGETS spanwide_python LIBRARY DESTINATION spanwide COMPONENT python)
install(TARGETS spanwide_tensors LIBRARY DESTINATION spanwide/torch COMPONENT python)
install(FILES "${PROJECT_BINARY_DIR}/summary.txt" DESTINATION spanwide COMPONENT python)
install(PROGRAMS $<TARGET_FILE:spanwide> RENAME $<TARGET_SONAME_FILE_NAME:spanwide>
    DESTINATION spanwide/lib COMPONENT python)
foreach(plugin spanwide-cpu spanwide-cuda spanwide-hip)
    if(TARGET ${plugin})
        add_dependencies(wheel ${plugin})
        install(TARGETS ${plugin} LIBRARY DESTINATION spanwide/lib COMPONENT python)
    endif()
endforeach()
if(SPANWIDE_COMMAND)
    add_dependencies(wheel spanwide_cli)
    install(TARGETS spanwide_cli RUNTIME DESTINATION spanwide/bin COMPONENT python)
endif()
