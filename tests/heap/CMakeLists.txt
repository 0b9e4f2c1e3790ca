# heap_suites(PREFIX HEAP suite...): runs the suites on one build of the heap.
function(heap_suites prefix heap)
  add_library(${prefix}_rig STATIC rig.c model.c picture.c)
  target_include_directories(${prefix}_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${prefix}_rig PUBLIC ${heap} PkgConfig::CMOCKA)
  foreach(name ${ARGN})
    snug_test(${prefix}_${name} SOURCES ${name}.c LIBRARIES ${prefix}_rig)
  endforeach()
endfunction()

heap_suites(heap snug::heap property scenarios hooks layout slabs growers faults)

# The small build, with its assertions on.
list(TRANSFORM SNUG_HEAP_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/src/heap/ OUTPUT_VARIABLE heap_sources)
foreach(bits 16 32)
  add_library(heap_small${bits} STATIC ${heap_sources})
  target_include_directories(heap_small${bits} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(heap_small${bits} PUBLIC SNUG_SMALL SNUG_TAG_BITS=${bits} SNUG_CHECKED)
  heap_suites(heap_small${bits} heap_small${bits} property scenarios hooks small)
endforeach()
