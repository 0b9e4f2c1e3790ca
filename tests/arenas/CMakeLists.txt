if(NOT has_os_heap)
  return()
endif()
find_package(Threads REQUIRED)

add_library(ledger STATIC ledger.c)
target_link_libraries(ledger PUBLIC snug::heap)

snug_test(arenas_attach SOURCES attach.c LIBRARIES ledger heap_rig)
snug_test(arenas_processes SOURCES processes.c LIBRARIES ledger Threads::Threads)
snug_test(arenas_deaths SOURCES deaths.c LIBRARIES ledger)
snug_test(arenas_stored SOURCES stored.c LIBRARIES ledger)
target_compile_definitions(test_arenas_stored PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
snug_test(arenas_created SOURCES created.c kernel.c LIBRARIES ledger heap_rig Threads::Threads)

add_test(NAME arenas_annotated
         COMMAND ${PROJECT_SOURCE_DIR}/tests/firmware/run ${PROJECT_BINARY_DIR} asan_arenas)
set_tests_properties(arenas_annotated PROPERTIES LABELS slow TIMEOUT 600)
# Compiled here as well, so that the warnings and linters see it.
add_library(arenas_annotated OBJECT annotated.c)
target_link_libraries(arenas_annotated PRIVATE snug::heap)
