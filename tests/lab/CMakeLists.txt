if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

add_library(snug_plant STATIC plant.c)
target_compile_definitions(snug_plant PRIVATE LAYOUTS="${CMAKE_CURRENT_SOURCE_DIR}/layouts")
target_link_libraries(snug_plant PUBLIC snug_shell PkgConfig::GLIB PkgConfig::CMOCKA)

# The command compiles these solutions; they are built here so that the warnings and linters see them.
function(snug_solution name source)
  add_library(solution_${name} OBJECT ${source})
  target_include_directories(solution_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/trace
                                                      ${PROJECT_SOURCE_DIR}/src/lab/include)
  target_compile_definitions(solution_${name} PRIVATE ${ARGN})
endfunction()

set(before_modern MEMLIB_BEFORE_MODERN MM_INIT_TYPE=int)
snug_solution(example ${PROJECT_SOURCE_DIR}/examples/lab/mm.c ${before_modern})
snug_solution(implicit layouts/implicit.c ${before_modern})
snug_solution(explicit layouts/explicit.c ${before_modern} DRIVER MM_CHECKHEAP_TYPE=void)
snug_solution(segregated layouts/segregated.c MM_INIT_TYPE=_Bool DRIVER MM_CHECKHEAP_TYPE=_Bool)

snug_test(lab_points SOURCES points.c LIBRARIES snug_lab)
foreach(subject bugs check grade score)
  snug_test(lab_${subject} SOURCES ${subject}.c LIBRARIES snug_plant)
endforeach()

snug_test(lab_courses SOURCES courses.c LIBRARIES snug_plant snug_lab)
snug_test(lab_sandbox SOURCES sandbox.c LIBRARIES snug_plant snug_lab)
snug_test(lab_limits SOURCES limits.c LIBRARIES snug_plant LABELS slow)
add_test(NAME lab_all_bugs COMMAND test_lab_bugs "*")
set_tests_properties(lab_all_bugs PROPERTIES LABELS slow TIMEOUT 900)
