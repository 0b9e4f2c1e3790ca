file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(snug ${sources})
set_target_properties(snug PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(snug PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(snug PRIVATE snug::heap snug_trace PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::LIBDW m)

file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/snug)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(snug PRIVATE _GNU_SOURCE SNUG_VERSION="${PROJECT_VERSION}"
                           SNUG_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}"
                           SNUG_BIN_TO_DATA="${bin_to_data}" SNUG_BIN_TO_LIB="${bin_to_lib}")
install(TARGETS snug)

file(GLOB page CONFIGURE_DEPENDS view/page/*)
snug_data(view ${page})
