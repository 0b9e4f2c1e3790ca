# The crate compiles the C sources itself, so these do not depend on this build's options.
if(NOT SNUG_BUILD_MALLOC OR SNUG_SANITIZE)
  return()
endif()

foreach(name crate from_git no_std)
  add_test(NAME rust_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${name})
  set_tests_properties(rust_${name} PROPERTIES LABELS slow TIMEOUT 600)
endforeach()

# Compiled here as well, so that the warnings and linters see them.
add_library(rust_glue OBJECT ${PROJECT_SOURCE_DIR}/rust/heap.c ${PROJECT_SOURCE_DIR}/rust/malloc.c)
target_link_libraries(rust_glue PRIVATE snug::heap)
