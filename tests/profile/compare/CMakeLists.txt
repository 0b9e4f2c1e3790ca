add_library(planted MODULE planted.c)
set_target_properties(planted PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(planted PRIVATE -fno-sanitize=all)
target_link_options(planted PRIVATE -fno-sanitize=all)

snug_test(compare SOURCES command.c LIBRARIES snug_shell)
snug_test(compare_sample SOURCES sample.c LIBRARIES snug_profile)
