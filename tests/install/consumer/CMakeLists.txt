# Another project, which takes snug from the git repository SNUG_URL or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
enable_testing()

if(SNUG_URL)
  include(FetchContent)
  FetchContent_Declare(snug GIT_REPOSITORY ${SNUG_URL} GIT_TAG main)
  FetchContent_MakeAvailable(snug)
else()
  find_package(snug 0.1 REQUIRED)
endif()

function(program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(region region.c snug::heap)
program(containers containers.cpp snug::heap snug::malloc)
target_compile_features(containers PRIVATE cxx_std_17)
program(drop_in drop_in.c snug::malloc)
program(indirect indirect.c snug::malloc)
program(indirect_static indirect.c snug::malloc_static -static)
