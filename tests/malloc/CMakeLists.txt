if(NOT SNUG_BUILD_MALLOC)
  return()
endif()

# These programs run on the drop-in, so they cannot be sanitized, and their calls must stay as
# written.
add_library(unsanitized INTERFACE)
target_compile_definitions(unsanitized INTERFACE _GNU_SOURCE)
target_compile_options(unsanitized INTERFACE -fno-builtin -fno-sanitize=all -g)
target_link_options(unsanitized INTERFACE -pthread -fno-sanitize=all)

set(subjects interface property)
list(TRANSFORM subjects APPEND .c OUTPUT_VARIABLE sources)
add_library(scenarios OBJECT scenario.c process.c churn.c ${sources})
target_include_directories(scenarios PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(scenarios PUBLIC unsanitized)

# add_scenarios(PROGRAM LIBRARY [DEFINITION for kernel.c]...)
function(add_scenarios program library)
  add_executable(${program} kernel.c)
  target_compile_definitions(${program} PRIVATE ${ARGN})
  target_link_libraries(${program} PRIVATE scenarios ${library})
endfunction()

add_scenarios(on_shared snug::malloc)
foreach(subject ${subjects})
  add_test(NAME malloc_${subject} COMMAND on_shared ${subject}/*)
endforeach()
