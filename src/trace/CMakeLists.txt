snug_layer(trace LIBRARIES snug::heap snug_io)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/*.rep.gz)
snug_data(traces ${bundled})

# The replay needs only libc, so that it also builds into the 32- or 64-bit process of a user's mm.c.
snug_data(src/trace allocator.h memlib.c memlib.h replay.c replay.h rules.h timing.c timing.h trace.h)
