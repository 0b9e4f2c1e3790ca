if(NOT SNUG_BUILD_MALLOC)
  return()
endif()

# These programs run on the drop-in, so they cannot be sanitized, and their calls must stay as
# written.
add_library(unsanitized INTERFACE)
target_compile_definitions(unsanitized INTERFACE _GNU_SOURCE)
target_compile_options(unsanitized INTERFACE -fno-builtin -fno-sanitize=all -g)
target_link_options(unsanitized INTERFACE -pthread -fno-sanitize=all)

add_library(runner OBJECT scenario.c)
target_link_libraries(runner PUBLIC unsanitized)

set(subjects interface property memory threads fork failure guards stats)
list(TRANSFORM subjects APPEND .c OUTPUT_VARIABLE sources)
add_library(scenarios OBJECT process.c churn.c scale.c ${sources})
target_include_directories(scenarios PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(scenarios PUBLIC unsanitized)

# add_scenarios(PROGRAM LIBRARY [DEFINITION for kernel.c]...)
function(add_scenarios program library)
  add_executable(${program} kernel.c)
  target_compile_definitions(${program} PRIVATE ${ARGN})
  target_link_libraries(${program} PRIVATE runner scenarios ${library})
endfunction()

function(add_slow_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 900)
endfunction()

add_scenarios(on_shared snug::malloc)
foreach(subject ${subjects})
  add_test(NAME malloc_${subject} COMMAND on_shared ${subject}/*)
endforeach()
add_slow_test(malloc_scale on_shared scale/*)

# Other kernels, machines and ways to link: the interface at once, and the rest at leisure.
add_scenarios(on_16k_pages snug::malloc FAKE_PAGE=16384)
add_scenarios(on_64k_pages snug::malloc FAKE_PAGE=65536)
add_scenarios(on_128_cores snug::malloc FAKE_CORES=128)
add_scenarios(on_static snug::malloc_static)
target_link_options(on_static PRIVATE -static)
list(TRANSFORM subjects APPEND /* OUTPUT_VARIABLE patterns)
foreach(program on_16k_pages on_64k_pages on_128_cores on_static)
  add_test(NAME malloc_${program} COMMAND ${program} interface/* property/all_sizes_among_threads)
  add_slow_test(malloc_all_${program} ${program} ${patterns})
endforeach()
foreach(port musl aarch64 clang_debug tsan)
  add_slow_test(malloc_${port} ${CMAKE_CURRENT_SOURCE_DIR}/ports ${port})
endforeach()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
foreach(program operators replaced)
  add_executable(${program} ${program}.cpp)
  target_compile_options(${program} PRIVATE -fsized-deallocation)
  target_link_libraries(${program} PRIVATE runner unsanitized snug::malloc)
  add_test(NAME malloc_${program} COMMAND ${program})
endforeach()
target_compile_options(replaced PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-sized-deallocation>)

add_executable(replaced_alone $<TARGET_OBJECTS:replaced>)
set_target_properties(replaced_alone PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(replaced_alone PRIVATE runner unsanitized snug::malloc -static-libstdc++)
add_test(NAME malloc_replaced_with_static_runtime COMMAND replaced_alone */the_other_forms*)

# The drop-in comes with the host, with the plug-in as a shared library, or inside the plug-in.
add_executable(host host.c)
target_link_libraries(host PRIVATE runner unsanitized ${CMAKE_DL_LIBS})
foreach(plugin preloaded shared static)
  add_library(plugin_${plugin} MODULE plugin.cpp)
  set_target_properties(plugin_${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                    ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(plugin_${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(plugin_${plugin} PRIVATE unsanitized)
  add_test(NAME malloc_plugin_${plugin} COMMAND host)
  set_property(TEST malloc_plugin_${plugin} PROPERTY ENVIRONMENT
                                                     PLUGIN=$<TARGET_FILE:plugin_${plugin}>)
endforeach()
set_property(TEST malloc_plugin_preloaded APPEND PROPERTY ENVIRONMENT
                                                          LD_PRELOAD=$<TARGET_FILE:snug::malloc>)
target_link_libraries(plugin_shared PRIVATE snug::malloc)
target_link_libraries(plugin_static PRIVATE snug::malloc_static -static-libstdc++)
target_link_options(plugin_static PRIVATE LINKER:--exclude-libs,ALL)

if(SNUG_BUILD_COMMAND)
  add_executable(misuse misuse.c)
  target_link_libraries(misuse PRIVATE unsanitized)
  add_executable(first_call first_call.c)
  target_link_libraries(first_call PRIVATE unsanitized snug::malloc ${CMAKE_DL_LIBS})
  foreach(suite python stress redis node build)
    add_slow_test(malloc_under_${suite} ${CMAKE_CURRENT_SOURCE_DIR}/suites
                  $<TARGET_FILE:snug::malloc> ${suite})
  endforeach()
  snug_test(malloc_programs SOURCES programs.c LIBRARIES snug_shell)
endif()
