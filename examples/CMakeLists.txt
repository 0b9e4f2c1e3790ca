# The newlib example needs a cross compiler: tests/firmware builds and runs it.
function(snug_example name expected)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE snug::heap ${ARGN})
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

snug_example(static_buffer "reading 1000: .*\n0 bytes used at the end")

find_package(PkgConfig REQUIRED)
pkg_search_module(LUA IMPORTED_TARGET lua5.4 lua-5.4 lua)
if(LUA_FOUND)
  snug_example(lua_limit "not enough memory, but still still running.* 0 at the end" PkgConfig::LUA)
endif()
