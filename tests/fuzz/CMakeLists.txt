# add_fuzzer(NAME RUNS SOURCE...) builds fuzz_NAME, and a test that tries RUNS inputs. Among the
# ordinary tests it is only compiled, for the warnings and the linter.
function(add_fuzzer name runs)
    if(SPANWIDE_FUZZ)
        find_program(SPANWIDE_PYTHON python3 HINTS /usr/bin REQUIRED)
        add_executable(fuzz_${name} fuzz_${name}.c ${ARGN})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        add_test(NAME fuzz_${name} COMMAND "${SPANWIDE_PYTHON}" -B
            "${CMAKE_CURRENT_SOURCE_DIR}/run.py" $<TARGET_FILE:fuzz_${name}> -seed=1 -runs=${runs})
    else()
        list(FILTER ARGN EXCLUDE REGEX "^/")
        add_library(fuzz_${name} OBJECT fuzz_${name}.c ${ARGN})
    endif()
    target_link_libraries(fuzz_${name} PRIVATE spanwide)
endfunction()

if(SPANWIDE_SANITIZE AND NOT SPANWIDE_FUZZ)
    return()
endif()

set(reader array_file command disk element_type host_array input_file npy progress spool)
list(TRANSFORM reader REPLACE ".+" "${PROJECT_SOURCE_DIR}/cli/\\0.c")
add_fuzzer(npy 15000 ${reader})
target_include_directories(fuzz_npy PRIVATE "${PROJECT_SOURCE_DIR}/cli")
add_fuzzer(settings 5000 setting_model.c)
target_link_libraries(fuzz_settings PRIVATE spanwide_cpu_ref)
add_fuzzer(accumulator 40000)
add_fuzzer(arrays 20000 array_calls.c array_model.c array_views.c)
