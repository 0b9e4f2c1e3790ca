if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

add_library(planted MODULE planted.c)
set_target_properties(planted PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(planted PRIVATE -fno-sanitize=all)
target_link_options(planted PRIVATE -fno-sanitize=all)

snug_test(compare SOURCES command.c LIBRARIES snug_shell)
snug_test(compare_sample SOURCES sample.c ${PROJECT_SOURCE_DIR}/src/cli/compare/sample.c
          LIBRARIES PkgConfig::GLIB m)

# Every section of the benchmark, which also fails if a real program's output changes under snug.
add_test(NAME bench
         COMMAND ${PROJECT_SOURCE_DIR}/bench/run.py --build ${PROJECT_BINARY_DIR} --only snug
                 --runs 2 --warmup 0 --max-blocks 10000 --output ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(bench PROPERTIES LABELS slow TIMEOUT 900)
