function(snug_example name expected)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE snug::heap ${ARGN})
  # CTest ignores the exit status of a test that has an expected output.
  add_test(NAME example_${name} COMMAND sh -c "\"$0\" || echo FAILED" $<TARGET_FILE:${name}>)
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
                                                  FAIL_REGULAR_EXPRESSION FAILED)
endfunction()

snug_example(static_buffer "reading 1000: .*\n0 bytes used at the end")

if(has_os_heap)
  find_package(Threads REQUIRED)
  snug_example(shared_queue "last: message 10000\n1 block left" Threads::Threads)
endif()

find_package(PkgConfig REQUIRED)
pkg_search_module(LUA IMPORTED_TARGET lua5.4 lua-5.4 lua)
if(LUA_FOUND)
  snug_example(lua_limit "not enough memory, but still still running.* 0 at the end" PkgConfig::LUA)
else()
  add_test(NAME example_lua_limit COMMAND sh -c "echo Lua is not installed; exit 77")
  set_tests_properties(example_lua_limit PROPERTIES SKIP_RETURN_CODE 77)
endif()
