# Installs the libraries, and what CMake and pkg-config need to find them. No installed file names
# the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/snug)
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# install_pc(NAME DESCRIPTION LIBS [PRIVATE_LIBS]) writes and installs NAME.pc.
function(install_pc name description libs)
  set(private_libs ${ARGN})
  configure_file(cmake/snug.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS snug_heap EXPORT snug)
install(FILES include/snug/heap.h include/snug/pmr.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/snug)
if(has_os_heap)
  install(FILES include/snug/os.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/snug)
endif()
install_pc(snug "malloc and free over memory that the caller provides" -lsnug)

if(SNUG_BUILD_MALLOC)
  install(TARGETS snug_malloc snug_malloc_static EXPORT snug)
  install(FILES include/snug/malloc.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/snug)
  # The same flags as the two targets pass on; src/malloc/CMakeLists.txt says why.
  install_pc(snugmalloc "A drop-in replacement for the C library's malloc"
             "-Wl,--push-state,--no-as-needed -lsnugmalloc -Wl,--pop-state" "-Wl,-u,malloc -pthread")
endif()

install(EXPORT snug NAMESPACE snug:: FILE snug-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/snug-config.cmake.in snug-config.cmake @ONLY)
# Before 1.0, a minor version may change the interface.
write_basic_package_version_file(snug-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/snug-config.cmake ${PROJECT_BINARY_DIR}/snug-config-version.cmake
        DESTINATION ${package_dir})

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/snug)
install(FILES LICENSE RENAME copyright DESTINATION ${doc_dir})
if(PROJECT_IS_TOP_LEVEL)
  file(GLOB pages CONFIGURE_DEPENDS *.md LICENSE)
  install(FILES ${pages} DESTINATION ${doc_dir})
  install(DIRECTORY docs examples ports DESTINATION ${doc_dir} PATTERN CMakeLists.txt EXCLUDE
          PATTERN .clang-tidy EXCLUDE)
endif()
