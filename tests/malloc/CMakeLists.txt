if(NOT SNUG_BUILD_MALLOC)
  return()
endif()

find_package(Threads REQUIRED)

# These programs run on the drop-in, so they cannot be sanitized, and their calls must stay as
# written.
add_library(unsanitized INTERFACE)
target_compile_definitions(unsanitized INTERFACE _GNU_SOURCE)
target_compile_options(unsanitized INTERFACE -fno-builtin -fno-sanitize=all -g)
target_link_options(unsanitized INTERFACE -pthread -fno-sanitize=all)

add_library(runner OBJECT scenario.c claim.c)
target_link_libraries(runner PUBLIC unsanitized)

# The drop-in without its way into the kernel, for which kernel.c stands in.
foreach(checked OFF ON)
  add_library(drop_in_checked_${checked} OBJECT ${SNUG_MALLOC_SOURCES})
  snug_malloc_options(drop_in_checked_${checked} ${checked})
endforeach()

set(subjects interface property memory sparse reuse mixing threads fork guards stats)
list(TRANSFORM subjects APPEND .c OUTPUT_VARIABLE sources)
add_library(scenarios OBJECT process.c churn.c plan.c scale.c ${sources})
add_library(kernel_scenarios OBJECT failure.c calls.c)
foreach(library scenarios kernel_scenarios)
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${library} PUBLIC unsanitized)
endforeach()

# add_mocked(PROGRAM CHECKED [DEFINITION for kernel.c]...)
function(add_mocked program checked)
  add_executable(${program} kernel.c)
  target_compile_definitions(${program} PRIVATE ${ARGN})
  target_link_libraries(${program} PRIVATE runner scenarios kernel_scenarios
                                           drop_in_checked_${checked})
endfunction()

function(add_scenarios name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(add_slow_test name)
  add_scenarios(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 900)
endfunction()

add_executable(on_shared $<TARGET_OBJECTS:scenarios>)
target_link_libraries(on_shared PRIVATE runner snug::malloc)
foreach(subject ${subjects})
  add_scenarios(malloc_${subject} on_shared ${subject}/*)
endforeach()
add_slow_test(malloc_scale on_shared scale/*)

add_mocked(on_mock OFF)
add_scenarios(malloc_failure on_mock failure/*)
add_scenarios(malloc_calls on_mock calls/* fork/*)

add_mocked(on_checked ON)
target_sources(on_checked PRIVATE checker.c contention.c)
add_scenarios(malloc_checked on_checked checker/* property/* mixing/every_call*)
add_slow_test(malloc_all_checked on_checked contention/* mixing/* guards/* stats/* failure/* fork/* scale/soak*)

# The same heap must stay sound with holes in its caches, and with sampled blocks among the others.
add_scenarios(malloc_profiled on_checked property/all_sizes_among_threads fork/the_child*
              guards/a_double_free_wherever*)
set_tests_properties(malloc_profiled PROPERTIES ENVIRONMENT "SNUG_PROFILE=1;SNUG_PROFILE_RATE=4K")

# Other kernels, machines and ways to link: the interface at once, and the rest at leisure.
add_mocked(on_16k_pages OFF FAKE_PAGE=16384)
add_mocked(on_64k_pages ON FAKE_PAGE=65536)
add_mocked(on_128_cores OFF FAKE_CORES=128)
add_executable(on_static $<TARGET_OBJECTS:scenarios>)
target_link_libraries(on_static PRIVATE runner snug::malloc_static)
target_link_options(on_static PRIVATE -static)
foreach(program on_16k_pages on_64k_pages on_128_cores on_static)
  add_scenarios(malloc_${program} ${program} interface/* property/all_sizes_among_threads)
  add_slow_test(malloc_all_${program} ${program} * !scale/* !sparse/* !reuse/*)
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
  add_executable(limit limit.c kernel.c process.c claim.c)
  target_link_libraries(limit PRIVATE unsanitized drop_in_checked_OFF)
  add_library(wrappers MODULE wrappers.c)
  set_target_properties(wrappers PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(wrappers PRIVATE unsanitized ${CMAKE_DL_LIBS})
  foreach(suite python stress redis node build)
    add_slow_test(malloc_under_${suite} ${CMAKE_CURRENT_SOURCE_DIR}/suites
                  $<TARGET_FILE:snug::malloc> ${suite})
  endforeach()
  snug_test(malloc_programs SOURCES programs.c LIBRARIES snug_shell)
endif()
