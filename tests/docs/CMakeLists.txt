# The samples link the libraries as a reader would, without a sanitizer's runtime.
if(NOT SNUG_BUILD_COMMAND OR SNUG_SANITIZE)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  add_test(NAME docs_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/try_page.py ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(docs_${name} PROPERTIES LABELS slow TIMEOUT 600)
endforeach()

snug_test(try_page SOURCES planted.c LIBRARIES snug_shell LABELS slow)
