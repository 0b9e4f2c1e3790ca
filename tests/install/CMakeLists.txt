if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

# install_step(NAME PROPERTY) runs the function NAME of the script `route`.
function(install_step name fixture_property)
  add_test(NAME install_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/route ${name})
  set_tests_properties(install_${name} PROPERTIES
                       LABELS slow TIMEOUT 600 ${fixture_property} installation)
endfunction()

install_step(stage FIXTURES_SETUP)
install_step(unstage FIXTURES_CLEANUP)
foreach(route prefix tarball debian manual find_package pkg_config fetch_content single_files)
  install_step(${route} FIXTURES_REQUIRED)
endforeach()

# The routes build these as other projects would. Here the warnings and the linters see them.
add_library(consumers OBJECT consumer/region.c consumer/containers.cpp consumer/drop_in.c
                             consumer/indirect.c)
target_compile_features(consumers PRIVATE cxx_std_17)
target_link_libraries(consumers PRIVATE snug::heap)
