cmake_minimum_required(VERSION 3.22)
project(snug VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A memory allocator that wastes little and runs fast")

include(CMakeDependentOption)
include(GNUInstallDirs)

string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux on_linux)
set(on_linux64 OFF)
if(on_linux AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(on_linux64 ON)
endif()

option(SNUG_BUILD_MALLOC "Build the drop-in malloc" ${on_linux64})
cmake_dependent_option(SNUG_BUILD_COMMAND "Build the snug command" ON
                       "SNUG_BUILD_MALLOC;PROJECT_IS_TOP_LEVEL" OFF)
option(SNUG_BUILD_TESTS "Build the tests, examples and benchmarks" OFF)
cmake_dependent_option(SNUG_INSTALL "Install snug with the project that embeds it" OFF
                       "NOT PROJECT_IS_TOP_LEVEL" ON)
option(SNUG_SANITIZE "Build with ASan and UBSan" OFF)
option(SNUG_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)

# A project that embeds snug makes these choices itself.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(
    -Wall -Wextra -Wshadow -Wconversion -Wundef -Wvla -Wformat=2
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${SNUG_WERROR}>:-Werror>)
endif()

if(SNUG_SANITIZE)
  # What replaces malloc, or is run on a replacement, opts out with -fno-sanitize=all.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(src/heap)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/single_files.cmake)
endif()
if(SNUG_BUILD_MALLOC)
  add_subdirectory(src/malloc)
endif()
if(SNUG_BUILD_COMMAND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
  pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
  pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
  include(cmake/data.cmake)
  include(cmake/layer.cmake)
  foreach(layer io trace profile lab view cli)
    add_subdirectory(src/${layer})
  endforeach()
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(man)
  endif()
endif()
if(SNUG_INSTALL)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
if(SNUG_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(SNUG_BUILD_COMMAND)
    add_subdirectory(bench)
  endif()
endif()
