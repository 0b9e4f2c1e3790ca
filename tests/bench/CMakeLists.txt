if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

# Every section of the benchmark, which also fails if a real program's output changes under snug.
add_test(NAME bench
         COMMAND ${PROJECT_SOURCE_DIR}/bench/run.py --build ${PROJECT_BINARY_DIR} --only snug
                 --runs 2 --warmup 0 --max-blocks 10000 --cap 8 --seed 1 --programs 5
                 --output ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(bench PROPERTIES LABELS slow TIMEOUT 1800)
