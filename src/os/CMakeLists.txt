# snug_heap_create and the calls below it join libsnug.a. The drop-in compiles its own copy of those.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(snug_heap PRIVATE ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY snug_heap
                            PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
