add_library(snug_heap STATIC heap.c regions.c stats.c walk.c check.c fit/snug.c fit/classic.c
                             fit/implicit_first.c fit/implicit_next.c fit/implicit_best.c
                             fit/explicit_lifo.c fit/explicit_address.c fit/segregated.c fit/tree.c
                             fit/buddy.c)
add_library(snug::heap ALIAS snug_heap)
set_target_properties(snug_heap PROPERTIES OUTPUT_NAME snug EXPORT_NAME heap)
target_include_directories(snug_heap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # So that --gc-sections drops the calls that a program does not make.
  target_compile_options(snug_heap PRIVATE -ffunction-sections -fdata-sections)
endif()

# See annotate.h. A project that embeds snug and builds with ASan gets its annotations unasked.
get_directory_property(inherited_options COMPILE_OPTIONS)
set(annotate "")
if(NOT PROJECT_IS_TOP_LEVEL AND "${CMAKE_C_FLAGS} ${inherited_options}" MATCHES "-fsanitize=[a-z,-]*address")
  set(annotate asan)
endif()
set(SNUG_ANNOTATE "" CACHE STRING "Show the region heap's blocks to a tool: asan, valgrind or none")
if(SNUG_ANNOTATE)
  set(annotate ${SNUG_ANNOTATE})
endif()
if(annotate STREQUAL asan)
  target_compile_options(snug_heap PRIVATE -DSNUG_ASAN -fno-sanitize=address -fno-builtin)
elseif(annotate STREQUAL valgrind)
  target_compile_options(snug_heap PRIVATE -DSNUG_VALGRIND)
elseif(annotate AND NOT annotate STREQUAL none)
  message(FATAL_ERROR "SNUG_ANNOTATE is '${annotate}'; choose from asan, valgrind, none")
endif()
