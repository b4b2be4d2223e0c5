# These run on the device that SPANWIDE_BACKEND names, and on cpu_ref if it is unset.
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr gmp)

add_library(spanwide_oracle STATIC
    answers.c oracle_edges.c oracle_histogram.c indexing.c numbers.c seeded.c oracle_sums.c view.c)
target_link_libraries(spanwide_oracle PUBLIC spanwide_test_support PkgConfig::MPFR m)

foreach(topic sums ties reductions moments keys bins histograms scatters views booleans scans)
    spanwide_add_suite(oracle_${topic} test_${topic}.c)
    target_link_libraries(test_oracle_${topic} PRIVATE spanwide_oracle)
    set_tests_properties(oracle_${topic} PROPERTIES LABELS oracle)
endforeach()
target_sources(test_oracle_scatters PRIVATE limit.c)
target_link_libraries(test_oracle_scatters PRIVATE spanwide_cpu_ref ${CMAKE_DL_LIBS})

# Always on cpu_ref, which takes host mappings as its memory.
spanwide_add_suite(oracle_large test_large.c)
target_link_libraries(test_oracle_large PRIVATE spanwide_test_support)
spanwide_mark_large(oracle_large)
