if(SNUG_BUILD_COMMAND)
  snug_test(single_files SOURCES generated.c LIBRARIES snug_shell)
  snug_test(single_files_generator SOURCES generator.c LIBRARIES snug_shell LABELS slow)
endif()
