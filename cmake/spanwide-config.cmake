# find_package(spanwide) gives spanwide::spanwide. With the component mpi, it gives spanwide::mpi.

include("${CMAKE_CURRENT_LIST_DIR}/spanwide-targets.cmake")

if(TARGET spanwide::mpi)
    set(spanwide_mpi_FOUND TRUE)
elseif("mpi" IN_LIST spanwide_FIND_COMPONENTS AND
       EXISTS "${CMAKE_CURRENT_LIST_DIR}/spanwide_mpi-targets.cmake")
    # In C++, <mpi.h> may need MPI's C++ library.
    if(CMAKE_CXX_COMPILER_LOADED)
        set(spanwide_mpi_language CXX)
    else()
        set(spanwide_mpi_language C)
    endif()
    find_package(MPI 3.0 QUIET COMPONENTS ${spanwide_mpi_language})
    set(spanwide_mpi_FOUND ${MPI_${spanwide_mpi_language}_FOUND})
    if(spanwide_mpi_FOUND)
        include("${CMAKE_CURRENT_LIST_DIR}/spanwide_mpi-targets.cmake")
        target_link_libraries(spanwide::mpi INTERFACE MPI::MPI_${spanwide_mpi_language})
    endif()
endif()

foreach(spanwide_component IN LISTS spanwide_FIND_COMPONENTS)
    if(spanwide_FIND_REQUIRED_${spanwide_component} AND NOT spanwide_${spanwide_component}_FOUND)
        set(spanwide_FOUND FALSE)
        string(CONCAT spanwide_NOT_FOUND_MESSAGE "The component ${spanwide_component} is missing. "
            "The only one is mpi, which needs libspanwide_mpi and MPI 3.0 or later.")
    endif()
endforeach()
