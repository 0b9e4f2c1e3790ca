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
