# The command compiles these with a user's files. The target holds them to the project's warnings.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(snug_courses OBJECT ${sources})
target_include_directories(snug_courses PRIVATE ../include)
target_compile_options(snug_courses PRIVATE -fno-sanitize=all)

snug_data(src/lab/courses ${sources})
