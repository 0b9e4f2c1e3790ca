if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

add_library(snug_plant STATIC plant.c)
target_compile_definitions(snug_plant PRIVATE LAYOUTS="${CMAKE_CURRENT_SOURCE_DIR}/layouts")
target_link_libraries(snug_plant PUBLIC snug_shell PkgConfig::GLIB PkgConfig::CMOCKA)

foreach(subject bugs check grade score)
  snug_test(solution_${subject} SOURCES ${subject}.c LIBRARIES snug_plant)
endforeach()

snug_test(solution_limits SOURCES limits.c LIBRARIES snug_plant LABELS slow)
add_test(NAME solution_all_bugs COMMAND test_solution_bugs all)
set_tests_properties(solution_all_bugs PROPERTIES LABELS slow TIMEOUT 900)
