snug_layer(io LIBRARIES PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::ZLIB)

file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/snug)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(snug_io PRIVATE SNUG_BIN_TO_DATA="${bin_to_data}"
                                           SNUG_BIN_TO_LIB="${bin_to_lib}")
