# For a project that embeds snug. A port needs the headers of its system, so each target only adds
# its file to the program that links it.
foreach(port freertos newlib picolibc wasm)
  add_library(snug_${port} INTERFACE)
  add_library(snug::${port} ALIAS snug_${port})
  target_sources(snug_${port} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/${port}.c)
  target_link_libraries(snug_${port} INTERFACE snug::heap)
endforeach()
