snug_layer(profile FOLDERS compare LIBRARIES snug_trace PkgConfig::LIBDW m)

add_subdirectory(recorder)
