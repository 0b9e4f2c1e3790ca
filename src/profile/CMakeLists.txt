find_library(SNUG_LIBIBERTY iberty REQUIRED DOC "The demangler of GCC and binutils")
snug_layer(profile FOLDERS compare inspect sites stacks
           LIBRARIES snug_trace PkgConfig::LIBDW ${SNUG_LIBIBERTY} m)

add_subdirectory(recorder)

# A library that was built for glibc does not load under musl. Where there is a compiler for musl,
# a second build of the drop-in serves such programs in `snug run` and `snug compare`.
if(NOT CMAKE_CROSSCOMPILING)
  find_program(SNUG_MUSL_CC musl-gcc DOC "Builds the drop-in for musl programs; OFF for none")
endif()
target_compile_definitions(snug_profile PRIVATE SNUG_HAS_MUSL_DROP_IN=$<BOOL:${SNUG_MUSL_CC}>)
if(SNUG_MUSL_CC)
  include(ExternalProject)
  set(library ${PROJECT_BINARY_DIR}/musl/libsnugmalloc.so)
  ExternalProject_Add(snug_malloc_musl
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    CMAKE_ARGS -DCMAKE_C_COMPILER=${SNUG_MUSL_CC} -DSNUG_BUILD_COMMAND=OFF
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target snug_malloc
    INSTALL_COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/musl
    COMMAND ${CMAKE_COMMAND} -E copy_if_different libsnugmalloc.so ${library}
    BUILD_ALWAYS ON LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
  install(FILES ${library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/snug/musl)
endif()
