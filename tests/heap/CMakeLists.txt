add_library(heap_rig STATIC rig.c model.c picture.c)
target_include_directories(heap_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(heap_rig PUBLIC snug::heap PkgConfig::CMOCKA)

foreach(name property scenarios layout slabs faults)
  snug_test(heap_${name} SOURCES ${name}.c LIBRARIES heap_rig)
endforeach()
