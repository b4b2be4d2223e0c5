add_library(spanwide_mpi SHARED agree.c allreduce.c open.c reduce.c sum_arrays.c)
add_library(spanwide::mpi ALIAS spanwide_mpi)
target_include_directories(spanwide_mpi PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
# Once it is installed, spanwide-config.cmake links the MPI of the user's language.
target_link_libraries(spanwide_mpi PUBLIC spanwide $<BUILD_INTERFACE:MPI::MPI_C>)
set_target_properties(spanwide_mpi PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    INSTALL_RPATH "$ORIGIN" EXPORT_NAME mpi)
spanwide_install_library(spanwide_mpi spanwide_mpi spanwide_mpi_development)
spanwide_install_pkg_config(spanwide_mpi spanwide_mpi_development
    "spanwide's accumulators across MPI ranks; compile with mpicc" "spanwide = ${PROJECT_VERSION}")

if(TARGET spanwide_cli)
    add_subdirectory(command)
endif()
