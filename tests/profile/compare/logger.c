/* Appends a line to the file "log" at each run: its first argument, and whose malloc it has. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  Dl_info owner;
  int is_snug = dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) && strstr(owner.dli_fname, "libsnug");
  FILE *log = fopen("log", "a");
  if (!log)
    return 1;
  fprintf(log, "%s %s\n", argc > 1 ? argv[1] : "-", is_snug ? "snug" : "libc");
  return fclose(log);
}
