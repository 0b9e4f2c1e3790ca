snug_layer(trace LIBRARIES snug::heap snug_io)

# See heap_build.h. Each further build gets a header that puts a prefix before the heap's names.
file(GLOB_RECURSE heap_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/heap/*.c)
set(names strategy_table region_allocator)
foreach(source ${heap_sources})
  file(READ ${source} text)
  string(REGEX MATCHALL "snug_[a-z_]+" found "${text}")
  list(APPEND names ${found})
endforeach()
list(REMOVE_DUPLICATES names)

# add_heap_build(NAME definition...)
function(add_heap_build name)
  list(TRANSFORM names REPLACE ".+" "#define \\0 ${name}_\\0\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" lines)
  file(CONFIGURE OUTPUT ${name}_names.h CONTENT "${lines}")
  add_library(snug_${name} OBJECT ${heap_sources} heap_build.c region_allocator.c strategies.c)
  target_include_directories(snug_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(snug_${name} PRIVATE HEAP_BUILD=${name}_build ${ARGN})
  target_compile_options(snug_${name} PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/${name}_names.h)
  target_sources(snug_trace PRIVATE $<TARGET_OBJECTS:snug_${name}>)
endfunction()

add_heap_build(small SNUG_SMALL)
add_heap_build(small16 SNUG_TAG_BITS=16)

file(GLOB bundled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/*.rep.gz)
snug_data(traces ${bundled})

# The replay needs only libc, so that it also builds into the 32- or 64-bit process of a user's mm.c.
snug_data(src/trace allocator.h memlib.c memlib.h replay.c replay.h rules.h timing.c timing.h trace.h)
