# What `cpack` makes: a tarball that works wherever it is unpacked, and a Debian package.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME snug-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The snug authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "memory allocator that wastes little and runs fast")
set(CPACK_PACKAGE_DESCRIPTION
    "A heap for fixed buffers, a drop-in replacement for malloc, and a command
that scores, checks, records, draws and compares allocators.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(SNUG_BUILD_MALLOC)
  # For packages that link the drop-in, and for the loader's cache; see deb-shlibs(5), deb-triggers(5).
  set(control ${PROJECT_BINARY_DIR}/debian)
  file(WRITE ${control}/shlibs "libsnugmalloc ${PROJECT_VERSION_MAJOR} snug (>= ${PROJECT_VERSION})\n")
  file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# The command compiles a user's mm.c, for 32 bits if the solution needs that.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gcc-multilib)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
