# The region heap on other machines and under checking tools: see the script `run`.
function(firmware_test name)
  add_test(NAME firmware_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(firmware_${name} PROPERTIES LABELS slow TIMEOUT 600)
endfunction()

foreach(name freestanding bare_metal newlib wasm valgrind)
  firmware_test(${name} ${name})
endforeach()
firmware_test(code_size code_size 7168)
firmware_test(code_size_small code_size 4096 -DSNUG_SMALL)
firmware_test(arm linux arm-linux-gnueabihf arm)
firmware_test(big_endian linux powerpc-linux-gnu ppc)
firmware_test(asan_gcc asan gcc)
firmware_test(asan_clang asan clang)

# Compiled here as well, so that the warnings and linters see them.
add_library(firmware_programs OBJECT bare.c misbehave.c ${PROJECT_SOURCE_DIR}/examples/newlib_main.c)
target_include_directories(firmware_programs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(firmware_programs PRIVATE snug::heap)
