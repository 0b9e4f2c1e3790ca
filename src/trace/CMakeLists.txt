add_library(snug_trace STATIC build.c read.c rules.c write.c)
target_include_directories(snug_trace PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(snug_trace PUBLIC PkgConfig::GLIB PkgConfig::ZLIB)
