snug_layer(lab FOLDERS solution score check coach grade LIBRARIES snug_profile
           PkgConfig::LIBARCHIVE PkgConfig::LIBSECCOMP m)
target_compile_definitions(snug_lab PRIVATE SNUG_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")

add_subdirectory(adapters)
add_subdirectory(courses)
add_subdirectory(runner)

# The headers that the command compiles a user's mm.c with.
snug_data(src/lab/include include/config.h include/contracts.h include/mm.h include/mm_adapter.h
          ../trace/memlib.h)
