add_library(spanwide_mpi SHARED agree.c allreduce.c open.c)
add_library(spanwide::mpi ALIAS spanwide_mpi)
target_include_directories(spanwide_mpi PUBLIC include)
target_link_libraries(spanwide_mpi PUBLIC spanwide MPI::MPI_C)
set_target_properties(spanwide_mpi PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS spanwide_mpi)
install(DIRECTORY include/ TYPE INCLUDE)

if(TARGET spanwide_cli)
    add_subdirectory(command)
endif()
