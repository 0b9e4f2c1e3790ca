add_library(planted MODULE planted.c)
set_target_properties(planted PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(planted PRIVATE -fno-sanitize=all)
target_link_options(planted PRIVATE -fno-sanitize=all)

# The tests compile this against each C library; it is built here for the warnings and linters.
add_library(logger OBJECT logger.c)
target_compile_definitions(logger PRIVATE _GNU_SOURCE)

snug_test(compare SOURCES command.c LIBRARIES snug_shell)
snug_test(compare_sample SOURCES sample.c LIBRARIES snug_profile)
