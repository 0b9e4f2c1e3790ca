if(SNUG_BUILD_COMMAND)
  snug_test(single_files SOURCES generated.c LIBRARIES snug_shell)
endif()
