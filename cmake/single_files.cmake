# The region heap as single files: snug.c and snug.h for firmware, and an mm.c for each lab driver.
file(GLOB_RECURSE single_file_sources CONFIGURE_DEPENDS src/heap/*.[ch] src/lab/adapters/*.[ch])
set(amalgamate ${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake)

# single_file(DRIVER file...): DRIVER is empty for the library.
function(single_file driver)
  list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE files)
  list(GET files 0 output)
  add_custom_command(OUTPUT ${files}
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DDRIVER=${driver} -P ${amalgamate}
                     DEPENDS ${amalgamate} ${single_file_sources} include/snug/heap.h
                     VERBATIM)
  target_sources(single_files PRIVATE ${files})
  install(FILES ${files} DESTINATION ${CMAKE_INSTALL_DATADIR}/snug)
endfunction()

add_custom_target(single_files ALL)
single_file("" snug.c snug.h)
single_file(classic mm.c)
single_file(2012 mm-2012.c)
single_file(modern mm-modern.c)
