# The replay needs only libc, so that it also builds into the 32- or 64-bit process of a user's mm.c.
add_library(snug_replay STATIC replay.c timing.c)
target_include_directories(snug_replay PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(snug_replay PUBLIC snug_memlib)

add_library(snug_trace STATIC build.c fault.c generate.c libc_allocator.c points.c read.c
                               region_allocator.c rules.c script.c shell_word.c sizing.c transcribe.c
                               write.c)
target_link_libraries(snug_trace PUBLIC snug::heap snug_replay PkgConfig::GLIB PkgConfig::ZLIB)

add_subdirectory(recorder)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/*.rep.gz)
snug_data(traces ${bundled})
