# These are recorded, so their calls must stay as written and go to libc's malloc.
add_executable(subject subject.c)
add_executable(static_subject static.c)
add_library(hostile MODULE hostile.c)
set_target_properties(hostile PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(target subject static_subject hostile)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-builtin -fno-sanitize=all)
  target_link_options(${target} PRIVATE -pthread -fno-sanitize=all)
endforeach()
target_link_options(static_subject PRIVATE -static)

snug_test(record SOURCES record.c LIBRARIES snug_shell PkgConfig::GLIB)
target_compile_definitions(test_record PRIVATE
                           SNUG_HAS_32_BIT_RECORDER=$<BOOL:${SNUG_HAS_32_BIT_RECORDER}>)
