find_package(Threads REQUIRED)

# Without the built-ins, the compiler cannot remove a block that is allocated, written and freed.
foreach(name calls invented latency ordinary patterns scaling shifting)
  add_executable(bench_${name} micro/${name}.c)
  target_compile_definitions(bench_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(bench_${name} PRIVATE -fno-builtin -fno-sanitize=all)
  target_link_options(bench_${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(bench_${name} PRIVATE Threads::Threads)
endforeach()
target_sources(bench_calls PRIVATE micro/operators.cpp)
set_source_files_properties(micro/operators.cpp PROPERTIES COMPILE_OPTIONS -fsized-deallocation)

# Only an input for the compiler, but built so that the warnings and linters see it.
add_library(bench_graph OBJECT programs/graph.cpp)
target_compile_features(bench_graph PRIVATE cxx_std_17)

add_library(tlsf_adapter OBJECT tlsf_adapter.c)
target_link_libraries(tlsf_adapter PUBLIC snug_trace)

# firmware/compare builds these for ARM. They are built here so that the warnings and linters see them.
add_library(bench_firmware OBJECT firmware/footprint.c firmware/patterns.c firmware/smallest.c)
target_link_libraries(bench_firmware PRIVATE snug_heap)

add_library(bench_race STATIC race.c)
target_compile_definitions(bench_race PUBLIC _GNU_SOURCE)
target_link_libraries(bench_race PUBLIC snug_trace)

add_executable(bench_region region.c)
target_link_libraries(bench_region PRIVATE bench_race tlsf_adapter)

if(has_os_heap)
  add_executable(bench_created arenas/created.c)
  target_link_libraries(bench_created PRIVATE bench_race ${CMAKE_DL_LIBS})

  add_executable(bench_shared arenas/shared.c)
  target_link_libraries(bench_shared PRIVATE bench_race Threads::Threads)
  find_path(BOOST_INTERPROCESS boost/interprocess/mem_algo/rbtree_best_fit.hpp)
  if(BOOST_INTERPROCESS)
    target_sources(bench_shared PRIVATE arenas/boost_adapter.cpp)
    target_include_directories(bench_shared SYSTEM PRIVATE ${BOOST_INTERPROCESS})
  endif()
endif()

set(SNUG_TLSF "" CACHE PATH "A folder with TLSF's tlsf.c, for the region heap to race")
if(SNUG_TLSF)
  target_sources(tlsf_adapter PRIVATE ${SNUG_TLSF}/tlsf.c)
  set_source_files_properties(${SNUG_TLSF}/tlsf.c PROPERTIES COMPILE_OPTIONS -w)
endif()
