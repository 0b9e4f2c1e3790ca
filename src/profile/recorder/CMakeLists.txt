# Preloaded into other people's programs, so it links only libc and never a sanitizer's runtime.
# add_recorder(TARGET FOLDER [flag...])
function(add_recorder target folder)
  set(sampler ${PROJECT_SOURCE_DIR}/src/malloc/sampler)
  add_library(${target} MODULE interpose.c writer.c ${sampler}/object.c ${sampler}/cfi.c
                               ${sampler}/unwind.c)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden OUTPUT_NAME snugrecord
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -fno-builtin -fno-sanitize=all -funwind-tables ${ARGN})
  target_link_options(${target} PRIVATE -fno-sanitize=all -pthread LINKER:-z,now ${ARGN})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/snug/${folder})
endfunction()

add_recorder(snugrecord .)

# A second one for 32-bit programs, where the compiler can build them. The kernel's headers serve
# both word sizes, but Debian keeps them where only a 64-bit build looks.
include(CheckCSourceCompiles)
set(flags -m32 -idirafter/usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
list(JOIN flags " " CMAKE_REQUIRED_FLAGS)
set(CMAKE_REQUIRED_QUIET ON)
if(NOT SNUG_HAS_32_BIT_RECORDER) # ask again: its packages may have been installed since
  unset(SNUG_HAS_32_BIT_RECORDER CACHE)
endif()
check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" SNUG_HAS_32_BIT_RECORDER)
target_compile_definitions(snug_profile PRIVATE
                           SNUG_HAS_32_BIT_RECORDER=$<BOOL:${SNUG_HAS_32_BIT_RECORDER}>)
if(SNUG_HAS_32_BIT_RECORDER)
  add_recorder(snugrecord32 32 ${flags} -D_FILE_OFFSET_BITS=64 -Wno-psabi)
endif()
