if(NOT TARGET spanwide_mpi)
    return() # the summary says why
endif()

# Open MPI's settings for a small machine or a container, with all traffic in shared memory. MPI
# leaks by design, and cannot be told apart from its callers once it has unloaded its own modules.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
    ASAN_OPTIONS=detect_leaks=0)
# Loading the modules for networks and displays would take a third of each rank's time.
list(APPEND environment OMPI_MCA_osc=sm HWLOC_PLUGINS_PATH=none)
set(backends cpu_ref)
if(TARGET spanwide-emu32)
    list(APPEND backends emu32 emu64)
    list(APPEND environment "SPANWIDE_BACKEND_PATH=$<TARGET_FILE_DIR:spanwide-emu32>")
endif()
list(APPEND backends cpu)

add_executable(mpi_ranks ranks.c)
target_link_libraries(mpi_ranks PRIVATE spanwide_mpi spanwide_cpu_ref m)
set_target_properties(mpi_ranks PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
foreach(count 1 2 3 7)
    add_test(NAME mpi_${count}_ranks COMMAND
        "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:mpi_ranks> ${backends})
    set_tests_properties(mpi_${count}_ranks PROPERTIES
        ENVIRONMENT "${environment}" LABELS mpi TIMEOUT 300)
endforeach()

if(TARGET spanwide_cli)
    file(GLOB modules CONFIGURE_DEPENDS test_*.py)
endif()
list(APPEND environment "MPIEXEC=${MPIEXEC_EXECUTABLE}"
    "SPANWIDE_COMMAND=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spanwide"
    "SPANWIDE_MPI=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spanwide-mpi")
foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REPLACE test_ mpi_ name "${name}")
    add_test(NAME ${name} COMMAND "${SPANWIDE_PYTHON}" -B -m pytest -q -p no:cacheprovider "${module}")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS mpi TIMEOUT 600)
endforeach()
