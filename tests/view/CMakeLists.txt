if(NOT SNUG_BUILD_COMMAND)
  return()
endif()

snug_test(view_terminal SOURCES terminal.c LIBRARIES snug_shell)

add_test(NAME view_page WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND sh -c "{ [ -d node_modules ] || npm ci; } && node tests/view/page.test.js")
set_tests_properties(view_page PROPERTIES LABELS slow TIMEOUT 600
                                          ENVIRONMENT SNUG=$<TARGET_FILE:snug>)
