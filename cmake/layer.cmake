# snug_layer(NAME [FOLDERS folder...] LIBRARIES target...) builds one of the command's layers as the
# library snug_NAME, from the C files in the current folder and in those named.
function(snug_layer name)
  cmake_parse_arguments(arg "" "" "FOLDERS;LIBRARIES" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS *.c ${arg_FOLDERS})
  add_library(snug_${name} STATIC ${sources})
  target_include_directories(snug_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(snug_${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(snug_${name} PUBLIC ${arg_LIBRARIES})
endfunction()
