if(SNUG_BUILD_COMMAND)
  add_subdirectory(compare)
  add_subdirectory(record)
endif()
