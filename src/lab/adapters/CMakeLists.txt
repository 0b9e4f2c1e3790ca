# The adapters are used only inside the generated mm.c files. They are compiled here as well, so
# that the warnings and linters see them.
function(lab_adapter driver)
  add_library(adapter_${driver} OBJECT mm_${driver}.c)
  target_compile_definitions(adapter_${driver} PRIVATE ${ARGN})
  target_include_directories(adapter_${driver} PRIVATE ../include ${PROJECT_SOURCE_DIR}/src/trace)
  target_link_libraries(adapter_${driver} PRIVATE snug::heap)
endfunction()

lab_adapter(classic MM_INIT_TYPE=int)
lab_adapter(2012 MM_INIT_TYPE=int MM_CHECKHEAP_TYPE=int DRIVER)
lab_adapter(modern MM_INIT_TYPE=bool MM_CHECKHEAP_TYPE=bool DRIVER)
