# Installs the project, then builds and runs copies of the examples with nothing but that prefix.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../support/Run.cmake")
unset(ENV{DESTDIR})
unset(ENV{SPANWIDE_BACKEND_PATH})

set(prefix "${WORK}/a prefix")
file(REMOVE_RECURSE "${WORK}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${prefix}")
file(COPY "${EXAMPLES}" DESTINATION "${WORK}")

run("${CMAKE_COMMAND}" -S "${WORK}/examples/backend" -B "${WORK}/backend" -G "${GENERATOR}"
    "-DCMAKE_C_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${prefix}" -DCMAKE_BUILD_TYPE=Release)
run("${CMAKE_COMMAND}" --build "${WORK}/backend")
set(plugin "${WORK}/backend/libspanwide-example.so")

run("${prefix}/${BINDIR}/spanwide" info --backend "${plugin}")
expect_output("Example device")

# The operations that the example lacks are skipped. For those that it has, a skip is a failure.
set(conformance "${prefix}/${BINDIR}/spanwide" conformance --backend "${plugin}")
run(${conformance})
run(${conformance} --no-skips --filter "fill/*" --filter "copy/*" --filter "gather/*")
expect_output(" passed, 0 failed, 0 skipped")

set(ENV{LD_LIBRARY_PATH} "${prefix}/${LIBDIR}")
run("${CMAKE_COMMAND}" -E env "SPANWIDE_BACKEND_PATH=${WORK}/backend" "${SUITE}")

if(SANITIZE)
    set(flags "-fsanitize=${SANITIZE}")
endif()
run("${COMPILER}" ${flags} -std=c11 -pedantic-errors "${WORK}/examples/first.c" -o "${WORK}/first"
    "-I${prefix}/${INCLUDEDIR}" "-L${prefix}/${LIBDIR}" -lspanwide)
run("${WORK}/first")
expect_output("1\n")

file(REMOVE_RECURSE "${WORK}")
