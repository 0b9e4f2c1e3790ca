add_library(snug_memlib STATIC memlib.c)

# The adapters are used only inside the generated mm.c files. They are compiled here as well, so
# that the warnings and linters see them.
function(lab_adapter driver)
  add_library(adapter_${driver} OBJECT mm_${driver}.c)
  target_compile_definitions(adapter_${driver} PRIVATE ${ARGN})
  target_include_directories(adapter_${driver} PRIVATE include)
  target_link_libraries(adapter_${driver} PRIVATE snug::heap)
endfunction()

lab_adapter(classic MM_INIT_TYPE=int)
lab_adapter(2012 MM_INIT_TYPE=int MM_CHECKHEAP_TYPE=int DRIVER)
lab_adapter(modern MM_INIT_TYPE=bool MM_CHECKHEAP_TYPE=bool DRIVER)

# What the command compiles a user's mm.c and its runner with.
snug_data(src/lab memlib.c memlib.h)
snug_data(src/lab/include include/config.h include/contracts.h include/mm.h memlib.h)
