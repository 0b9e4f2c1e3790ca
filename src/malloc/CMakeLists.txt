find_package(Threads REQUIRED)

# In the order of the layers: each file uses only those before it. syscall.c is the lowest.
set(sources os.c report.c lock.c settings.c usage.c direct.c area.c pages.c tagged.c slab.c mixed.c
            quick.c arena.c blocks.c cache.c sampler/object.c sampler/cfi.c sampler/unwind.c
            sampler/mirror.c sampler/store.c sampler/sampler.c sampler/descriptor.c
            fork.c threads.c alloc.c malloc.c stats.c)
list(PREPEND sources ../os/memory.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(SNUG_MALLOC_SOURCES ${sources} PARENT_SCOPE)

# snug_malloc_options(TARGET CHECKED): how every build of the drop-in is compiled.
function(snug_malloc_options library checked)
  # One object, so that calls are inlined across files and a static link takes all or nothing.
  set_target_properties(${library} PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
  if(checked)
    target_compile_definitions(${library} PRIVATE SNUG_CHECKED)
    target_sources(${library} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.c)
  endif()
  # Where gcc knows a bound on a size, its own memcpy is a string instruction, slower than the C
  # library's. A sanitizer has a malloc of its own. bad_alloc is thrown through these frames.
  target_compile_options(${library} PRIVATE
    -fno-builtin -fno-plt -fno-lto -fno-sanitize=all -funwind-tables -fsemantic-interposition
    -falign-functions=64 -fno-function-sections)
  target_link_libraries(${library} PRIVATE Threads::Threads)
endfunction()

# A static program keeps the C++ runtime's own operators, which call malloc.
add_library(snug_malloc SHARED ../os/syscall.c ${sources} new.c)
add_library(snug_malloc_static STATIC ../os/syscall.c ${sources})
add_library(snug::malloc ALIAS snug_malloc)
add_library(snug::malloc_static ALIAS snug_malloc_static)

foreach(library snug_malloc snug_malloc_static)
  string(REPLACE snug_ "" export_name ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME snugmalloc EXPORT_NAME ${export_name})
  snug_malloc_options(${library} ${SNUG_CHECKED})
endforeach()

set_target_properties(snug_malloc PROPERTIES VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(snug_malloc PRIVATE ${CMAKE_DL_LIBS})
# now: no lazy binding inside malloc. initfirst: see on_load in threads.c.
target_link_options(snug_malloc PRIVATE -fno-sanitize=all LINKER:-z,now,-z,nodelete,-z,initfirst)
# The unwinder needs the index of its own frames, which musl-gcc does not ask for.
target_link_options(snug_malloc PRIVATE LINKER:--eh-frame-hdr)
# Under --as-needed, Ubuntu's default, a program that calls no malloc itself would lose the library.
target_link_options(snug_malloc INTERFACE
  LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:snug::malloc>,--pop-state)

# The archive is used even by a program that allocates only through its libraries, and its inner
# names cannot clash with that program's. Its code gets a section of its own, by which a profile
# tells its frames from the program's.
target_link_options(snug_malloc_static INTERFACE LINKER:-u,malloc)
add_custom_command(TARGET snug_malloc_static POST_BUILD
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden --rename-section .text=snug_text
                           --rename-section .text.unlikely=snug_text
                           $<TARGET_FILE:snug_malloc_static>)

# Never built: it tells clang-tidy and editors how to compile each file alone.
if(CMAKE_EXPORT_COMPILE_COMMANDS)
  add_library(snug_malloc_files OBJECT EXCLUDE_FROM_ALL ../os/syscall.c ${sources} new.c check.c)
  target_include_directories(snug_malloc_files PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(snug_malloc_files PRIVATE _GNU_SOURCE SNUG_CHECKED)
endif()
