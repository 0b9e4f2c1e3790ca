# Writes the region heap as one C file. It needs no build, only CMake:
#
#   cmake -DOUTPUT=snug.c -P cmake/amalgamate.cmake
#     The library with every strategy, and snug.h beside it.
#
#   cmake -DOUTPUT=mm.c -DDRIVER=classic|2012|modern [-DSTRATEGY=NAME] [-DSETTINGS=NAME,...] \
#         -P cmake/amalgamate.cmake
#     A solution to the malloc lab. The names are those of `snug score`.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(heap ${root}/src/heap)
file(READ ${root}/include/snug/heap.h public_header)

# Sets `text` to the file, with each of the project's headers in place of its first #include.
# engine.h is compiled anew for each file that includes it.
function(expand file)
  cmake_path(NORMAL_PATH file)
  get_property(seen GLOBAL PROPERTY seen_${file})
  set(text "" PARENT_SCOPE)
  if(seen AND NOT file MATCHES "/engine\\.h$")
    return()
  endif()
  set_property(GLOBAL PROPERTY seen_${file} ON)

  file(READ ${file} rest)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root} OUTPUT_VARIABLE name)
  set(done "\n/* ======== ${name} ======== */\n\n")
  while(rest MATCHES "#include (\"([^\"]+)\"|<snug/heap.h>)\n")
    set(line "${CMAKE_MATCH_0}")
    set(header "${CMAKE_MATCH_2}")
    if(NOT header)
      set(text "")
    elseif(header MATCHES "^(mm|memlib)\\.h$") # the driver's own
      set(text "${line}")
    else()
      expand(${folder}/${header})
    endif()
    string(FIND "${rest}" "${line}" start)
    string(LENGTH "${line}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(APPEND done "${before}${text}")
  endwhile()
  set(text "${done}${rest}" PARENT_SCOPE)
endfunction()

# Sets `identifier` to heap.h's name for a strategy or setting. In `text`, `pattern` finds them all.
function(look_up kind name text pattern)
  string(REGEX MATCHALL "${pattern}" known "${text}")
  list(TRANSFORM known REPLACE "${pattern}" "\\1")
  string(TOLOWER "${known}" known)
  string(REPLACE "_" "-" known "${known}")
  if(NOT name IN_LIST known)
    list(JOIN known ", " known)
    message(FATAL_ERROR "Unknown ${kind} '${name}'; choose from ${known}")
  endif()
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  set(identifier ${identifier} PARENT_SCOPE)
endfunction()

# Sets `sources` and `preamble` for an mm.c.
macro(plan_solution)
  if(NOT EXISTS ${root}/src/lab/adapters/mm_${DRIVER}.c)
    message(FATAL_ERROR "Unknown driver '${DRIVER}'; choose from classic, 2012, modern")
  endif()
  set(preamble "#define SNUG_SMALL 0\n")
  set(sources ${heap}/default/full.c ${heap}/general.c ${heap}/regions.c ${heap}/source.c)
  if(NOT DRIVER STREQUAL classic)
    list(APPEND sources ${heap}/check.c ${heap}/default/full_inspect.c)
  endif()
  if(STRATEGY AND NOT STRATEGY STREQUAL snug)
    look_up(strategy "${STRATEGY}" "${public_header}" "const snug_strategy snug_([a-z_]+)")
    string(APPEND preamble "#define MM_STRATEGY (&snug_${identifier})\n")
    list(APPEND sources ${heap}/fit/classic.c ${heap}/fit/${identifier}.c)
    if(STRATEGY STREQUAL buddy)
      list(APPEND sources ${heap}/fit/segregated.c)
    endif()
    if(SETTINGS MATCHES no-slabs)
      message(FATAL_ERROR "Only the snug strategy has slabs")
    endif()
  elseif(SETTINGS AND NOT SETTINGS STREQUAL no-slabs)
    message(FATAL_ERROR "The snug strategy takes no settings but no-slabs")
  endif()
  string(REPLACE "," ";" SETTINGS "${SETTINGS}")
  string(REGEX MATCH "enum snug_setting {[^}]*}" enumeration "${public_header}")
  set(sum 0)
  foreach(setting ${SETTINGS})
    look_up(setting "${setting}" "${enumeration}" "SNUG_([A-Z_]+) =")
    string(TOUPPER " | SNUG_${identifier}" term)
    string(APPEND sum "${term}")
  endforeach()
  string(APPEND preamble "#define MM_SETTINGS (${sum})\n\n${public_header}")
  list(APPEND sources ${root}/src/lab/adapters/mm_${DRIVER}.c)
endmacro()

if(NOT OUTPUT)
  message(FATAL_ERROR "Name the file to write with -DOUTPUT, before -P")
elseif(DRIVER)
  plan_solution()
elseif(STRATEGY OR SETTINGS)
  message(FATAL_ERROR "A strategy and settings are for an mm.c; name its driver with -DDRIVER")
else()
  file(GLOB_RECURSE sources ${heap}/*.c)
  set(preamble "#include \"snug.h\"\n")
  cmake_path(REPLACE_FILENAME OUTPUT snug.h OUTPUT_VARIABLE header)
  set(outputs ${header})
endif()

# A student's own mm.c is the likeliest file to be in the way.
set(mark "/* Generated from snug's sources by cmake/amalgamate.cmake: edit those, not this.")
foreach(file ${OUTPUT} ${outputs})
  if(EXISTS ${file})
    file(READ ${file} old LIMIT 200)
    string(FIND "${old}" "${mark}" start)
    if(NOT start EQUAL 0)
      message(FATAL_ERROR "${file} exists and was not generated; move it away first")
    endif()
  endif()
endforeach()

file(READ ${root}/LICENSE licence)
set(banner "${mark}\n\n${licence}*/\n")
set(result "${banner}\n${preamble}
#ifdef __GNUC__
#pragma GCC diagnostic ignored \"-Wunused-function\" /* of the headers' functions, some go unused */
#endif
")
# The default strategy includes its headers under #if. Those that other files need too come first,
# so that their one copy is not there.
foreach(source ${heap}/list_check.h ${sources})
  expand(${source})
  if(source MATCHES "/classic\\.c$") # the engine's second instance
    string(REGEX REPLACE "([^a-z_])(engine|index)_([a-z])" "\\1classic_\\2_\\3" text "${text}")
  endif()
  string(APPEND result "${text}")
endforeach()
string(REGEX REPLACE "\n\n\n+" "\n\n" result "${result}")
file(WRITE ${OUTPUT} "${result}")
if(header)
  file(WRITE ${header} "${banner}\n${public_header}")
endif()
