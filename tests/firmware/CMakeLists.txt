# The region heap on other machines and under checking tools: see the script `run`.
function(firmware_test name)
  add_test(NAME firmware_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(firmware_${name} PROPERTIES LABELS slow TIMEOUT 600)
endfunction()

foreach(name freestanding bare_metal newlib wasm valgrind)
  firmware_test(${name} ${name})
endforeach()
firmware_test(code_size code_size 4096)
firmware_test(code_size_with_slabs code_size 7168 -DSNUG_SMALL=0)
firmware_test(arm suites qemu-arm arm-linux-gnueabihf-gcc -Os -DSNUG_SMALL=0)
firmware_test(big_endian suites qemu-ppc powerpc-linux-gnu-gcc -O2)
firmware_test(lto_gcc suites env gcc -O3 -flto)
firmware_test(lto_clang suites env clang -O3 -flto -fuse-ld=lld -Qunused-arguments)
foreach(compiler gcc clang)
  firmware_test(debug_${compiler} suites env ${compiler} -Og)
  firmware_test(asan_${compiler} asan ${compiler})
endforeach()

# Compiled here as well, so that the warnings and linters see them.
add_library(firmware_programs OBJECT bare.c misbehave.c ${PROJECT_SOURCE_DIR}/examples/newlib_main.c)
target_include_directories(firmware_programs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(firmware_programs PRIVATE snug::heap)
