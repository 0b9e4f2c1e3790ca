add_library(snug_memlib STATIC memlib.c)
