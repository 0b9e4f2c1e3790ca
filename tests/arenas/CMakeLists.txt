if(NOT has_os_heap)
  return()
endif()
find_package(Threads REQUIRED)

add_library(ledger STATIC ledger.c)
target_link_libraries(ledger PUBLIC snug::heap)

snug_test(arenas_attach SOURCES attach.c LIBRARIES ledger heap_rig)
snug_test(arenas_processes SOURCES processes.c LIBRARIES ledger Threads::Threads)
snug_test(arenas_stored SOURCES stored.c LIBRARIES ledger)
target_compile_definitions(test_arenas_stored PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
snug_test(arenas_created SOURCES created.c kernel.c LIBRARIES ledger heap_rig Threads::Threads)
