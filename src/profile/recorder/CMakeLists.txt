# Preloaded into other people's programs, so it links only libc and never a sanitizer's runtime.
add_library(snugrecord MODULE interpose.c writer.c)
set_target_properties(snugrecord PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(snugrecord PRIVATE _GNU_SOURCE)
target_compile_options(snugrecord PRIVATE -fno-builtin -fno-sanitize=all)
target_link_options(snugrecord PRIVATE -fno-sanitize=all -pthread LINKER:-z,now)
target_link_libraries(snugrecord PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS snugrecord LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/snug)
