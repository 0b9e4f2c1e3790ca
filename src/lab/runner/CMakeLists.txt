# The command compiles the runner from these sources when it needs one, since only then is it known
# whether the solution needs 32 bits. The target is here to hold them to the project's warnings.
file(GLOB sources CONFIGURE_DEPENDS *.[ch])
add_library(snug_runner OBJECT ${sources})
target_compile_definitions(snug_runner PRIVATE _GNU_SOURCE)
target_include_directories(snug_runner PRIVATE ${PROJECT_SOURCE_DIR}/src)

snug_data(src/lab/runner ${sources})
