find_package(Threads REQUIRED)

add_library(spanwide_test_support STATIC arrays.c messages.c threads.c)
target_include_directories(spanwide_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(spanwide_test_support PUBLIC PkgConfig::CHECK spanwide Threads::Threads)
