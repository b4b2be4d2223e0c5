if(NOT TARGET spanwide_mpi)
    return() # the summary says why
endif()

set(environment ${SPANWIDE_MPI_ENVIRONMENT})
set(backends cpu_ref)
if(TARGET spanwide-emu32)
    list(APPEND backends emu32 emu64)
    list(APPEND environment "SPANWIDE_BACKEND_PATH=$<TARGET_FILE_DIR:spanwide-emu32>")
endif()
list(APPEND backends cpu)

add_executable(mpi_ranks ranks.c shares.c)
target_link_libraries(mpi_ranks PRIVATE spanwide_mpi spanwide_cpu_ref m)
add_executable(example_deposit "${PROJECT_SOURCE_DIR}/examples/deposit.c")
target_link_libraries(example_deposit PRIVATE spanwide_mpi)
add_executable(example_cg_on_ranks "${PROJECT_SOURCE_DIR}/examples/cg.c")
target_compile_definitions(example_cg_on_ranks PRIVATE WITH_MPI)
target_link_libraries(example_cg_on_ranks PRIVATE spanwide_mpi)
set_target_properties(mpi_ranks example_deposit example_cg_on_ranks PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
foreach(count 1 2 3 7)
    add_test(NAME mpi_${count}_ranks COMMAND
        "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:mpi_ranks> ${backends})
    set_tests_properties(mpi_${count}_ranks PROPERTIES
        ENVIRONMENT "${environment}" LABELS mpi TIMEOUT 300)
endforeach()

if(TARGET spanwide_cli)
    file(GLOB modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS test_*.py)
endif()
list(JOIN backends " " backend_names)
list(APPEND environment "MPIEXEC=${MPIEXEC_EXECUTABLE}" "DEPOSIT=$<TARGET_FILE:example_deposit>"
    "CG=$<TARGET_FILE:example_cg>" "CG_ON_RANKS=$<TARGET_FILE:example_cg_on_ranks>"
    "BACKENDS=${backend_names}"
    "SPANWIDE_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spanwide"
    "SPANWIDE_MPI=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spanwide-mpi")
foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REPLACE test_ mpi_ name "${name}")
    spanwide_add_pytest(${name} ${module} ${environment})
    set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 600)
endforeach()

if(TARGET spanwide_cli AND TARGET amd_hip7)
    spanwide_add_pytest(amd_example_cg test_cg.py::test_on_each_backend ${environment} BACKENDS=hip)
    use_stand_in(amd_example_cg 7 ${SPANWIDE_AMD_GPU})
endif()
