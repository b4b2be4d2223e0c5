# These are compiled once for each SIMD level: see simd/simd.h.
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS *_simd.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/runtime/table\\.c$")
list(APPEND sources ../arithmetic/binning.c ../backend_cpu_ref/free_memory.c)

# GCC only turns the normal recipe into vectors if it may work out both sides of a choice.
set_source_files_properties(random/random_simd.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# If a sum and its doubt were stored as one vector, the slot's next term would wait for the doubt.
set_source_files_properties(exact/slot_estimates_simd.c PROPERTIES
    COMPILE_OPTIONS -fno-tree-slp-vectorize)

# The plugin is made of these objects. The test builds link them with a table of their own.
function(spanwide_add_cpu_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_include_directories(${name} SYSTEM PRIVATE "${PTHREADPOOL_INCLUDE_DIR}")
    target_link_libraries(${name} PUBLIC spanwide_headers)
    # Loops read memory as words of any width, and no caller looks at errno.
    target_compile_options(${name} PRIVATE -fno-strict-aliasing -fno-math-errno)
endfunction()

spanwide_add_cpu_objects(spanwide_cpu_portable ${sources})
find_package(Threads REQUIRED)
add_library(spanwide_cpu INTERFACE)
target_link_libraries(spanwide_cpu INTERFACE spanwide_cpu_portable
    $<TARGET_OBJECTS:spanwide_cpu_portable> "${PTHREADPOOL_LIBRARY}" Threads::Threads m)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    spanwide_add_cpu_objects(spanwide_cpu_avx2 ${simd_sources})
    target_compile_definitions(spanwide_cpu_avx2 PRIVATE CPU_AVX2)
    target_compile_options(spanwide_cpu_avx2 PRIVATE -mavx2 -mfma -mf16c -mbmi -mbmi2)
    target_link_libraries(spanwide_cpu INTERFACE
        spanwide_cpu_avx2 $<TARGET_OBJECTS:spanwide_cpu_avx2>)
endif()

spanwide_add_plugin(cpu runtime/table.c)
target_link_libraries(spanwide-cpu PRIVATE spanwide_cpu)
target_link_options(spanwide-cpu PRIVATE "LINKER:--as-needed")
install(TARGETS spanwide-cpu
    LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT spanwide_runtime)
