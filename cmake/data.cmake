# The command's data has the same layout under build/share/snug as under the install prefix.
set(SNUG_BUILD_DATADIR ${PROJECT_BINARY_DIR}/share/snug)
set(SNUG_INSTALL_DATADIR ${CMAKE_INSTALL_DATADIR}/snug)

# snug_data(FOLDER file...) ships source files where paths_data("FOLDER/NAME") finds them.
function(snug_data folder)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${SNUG_BUILD_DATADIR}/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${SNUG_INSTALL_DATADIR}/${folder})
endfunction()
