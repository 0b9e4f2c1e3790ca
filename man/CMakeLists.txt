# The manual pages are made from the command's --help and from the public headers.
set(pages ${PROJECT_BINARY_DIR}/share/man)
file(GLOB inputs CONFIGURE_DEPENDS generate *.awk ${PROJECT_SOURCE_DIR}/include/snug/*.h)
add_custom_command(OUTPUT ${pages}/man1/snug.1.gz
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generate $<TARGET_FILE:snug> ${pages}
                   DEPENDS snug ${inputs} VERBATIM)
add_custom_target(manual ALL DEPENDS ${pages}/man1/snug.1.gz)
install(DIRECTORY ${pages}/ TYPE MAN)
