add_executable(spanwide_mpi_cli main.c world.c)
target_link_libraries(spanwide_mpi_cli PRIVATE spanwide_cli_core spanwide_mpi)
set_target_properties(spanwide_mpi_cli PROPERTIES OUTPUT_NAME spanwide-mpi)
install(TARGETS spanwide_mpi_cli)
