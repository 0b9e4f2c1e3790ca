if(SNUG_BUILD_COMMAND)
  snug_test(io_output SOURCES output.c LIBRARIES snug_shell)
endif()
