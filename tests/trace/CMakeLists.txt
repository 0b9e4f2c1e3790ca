if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

foreach(subject generate memlib read replay sizing write)
  snug_test(trace_${subject} SOURCES ${subject}.c text.c LIBRARIES snug_trace)
endforeach()
