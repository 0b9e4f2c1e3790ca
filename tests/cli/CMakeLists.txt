if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

add_library(snug_shell STATIC shell.c)
target_include_directories(snug_shell PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(snug_shell PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                              BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(snug_shell PRIVATE PkgConfig::GLIB PkgConfig::CMOCKA)

foreach(subject gen run score size usage)
  snug_test(cli_${subject} SOURCES ${subject}.c LIBRARIES snug_shell)
endforeach()
