# libFuzzer harnesses. Each is built by clang, whatever builds the rest, and only on request:
#
#   cmake --build build --target fuzz_NAME
#   build/tests/fuzz/NAME_fuzzer build/tests/fuzz/NAME tests/fuzz/NAME
#
# A slow test does the same for a fixed number of runs from a fixed seed.

# snug_fuzzer(NAME RUNS count SOURCES file... [FLAGS flag...]) builds NAME.c with the sources under
# test. The folder NAME holds the inputs to start from.
function(snug_fuzzer name)
  cmake_parse_arguments(arg "" "RUNS" "SOURCES;FLAGS" ${ARGN})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name}_fuzzer)
  set(includes include src tests)
  list(TRANSFORM includes PREPEND -I${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_custom_target(fuzz_${name}
    COMMAND clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GNU_SOURCE ${includes} -o ${program} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c
            ${arg_SOURCES} ${arg_FLAGS}
    VERBATIM)

  # The ordinary build compiles the harness too, so that the warnings and linters see it.
  add_library(harness_${name} OBJECT ${name}.c)
  target_compile_options(harness_${name} PRIVATE ${includes})

  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME fuzz_${name}_build
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzz_${name})
  add_test(NAME fuzz_${name} COMMAND ${program} -seed=1 -runs=${arg_RUNS} -verbosity=0 ${name}
                                     ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set_tests_properties(fuzz_${name}_build PROPERTIES LABELS slow FIXTURES_SETUP fuzz_${name}
                                                     RESOURCE_LOCK build)
  set_tests_properties(fuzz_${name} PROPERTIES LABELS slow FIXTURES_REQUIRED fuzz_${name})
endfunction()

if(SNUG_BUILD_COMMAND)
  snug_fuzzer(trace_reader RUNS 200000
    SOURCES src/trace/build.c src/trace/call_tree.c src/trace/callers.c src/trace/read.c
            src/trace/rules.c src/trace/write.c src/io/text.c tests/trace/text.c
    FLAGS ${GLIB_CFLAGS} ${GLIB_LDFLAGS} ${ZLIB_CFLAGS} ${ZLIB_LDFLAGS})
  target_link_libraries(harness_trace_reader PRIVATE PkgConfig::GLIB)
endif()

list(TRANSFORM SNUG_HEAP_SOURCES PREPEND src/heap/ OUTPUT_VARIABLE heap_sources)
snug_fuzzer(heap_calls RUNS 3000 SOURCES ${heap_sources} tests/heap/rig.c tests/heap/model.c)
