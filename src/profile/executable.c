#include "executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* The kernel's limit on how many scripts may name one another. */
enum { MAX_INTERPRETERS = 4 };

/* Does not wait if the path is a pipe. */
static int open_file(const char *path) {
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static Elf *open_elf(int descriptor) {
  elf_version(EV_CURRENT);
  return elf_begin(descriptor, ELF_C_READ, NULL);
}

static void read_elf(int descriptor, executable *found) {
  Elf *elf = open_elf(descriptor);
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header)) {
    found->is_elf = true;
    found->word_class = header.e_ident[EI_CLASS];
    found->machine = header.e_machine;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
      if (segment.p_type == PT_INTERP)
        (void)!pread(descriptor, found->loader, MIN(segment.p_filesz, sizeof found->loader - 1),
                     (off_t)segment.p_offset);
  }
  elf_end(elf);
}

executable executable_read(const char *path) {
  executable found = {0};
  g_strlcpy(found.path, path, sizeof found.path);
  int descriptor = open_file(path);
  if (descriptor < 0)
    return found;
  found.is_readable = true;
  char start[MAX_SHEBANG] = "";
  if (pread(descriptor, start, sizeof start - 1, 0) > 0 &&
      sscanf(start, "#! %255[^ \t\n]", found.interpreter) != 1)
    read_elf(descriptor, &found);
  close(descriptor);
  return found;
}

executable executable_resolve(const char *path) {
  executable found = executable_read(path);
  for (int i = 0; i < MAX_INTERPRETERS && *found.interpreter; i++) {
    g_autofree char *interpreter = g_strdup(found.interpreter);
    found = executable_read(interpreter);
  }
  return found;
}

static bool table_defines(Elf *elf, Elf_Scn *section, const char *name) {
  GElf_Shdr header;
  if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
    return false;
  Elf_Data *table = elf_getdata(section, NULL);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(table, i, &symbol); i++)
    if (symbol.st_shndx != SHN_UNDEF &&
        g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0)
      return true;
  return false;
}

bool executable_exports(const char *path, const char *symbol) {
  int descriptor = open_file(path);
  if (descriptor < 0)
    return false;
  Elf *elf = open_elf(descriptor);
  bool is_found = false;
  for (Elf_Scn *section = NULL; !is_found && (section = elf_nextscn(elf, section));)
    is_found = table_defines(elf, section, symbol);
  elf_end(elf);
  close(descriptor);
  return is_found;
}
