#include "executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

static void inspect_elf(int descriptor, executable *found) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header)) {
    found->is_elf = true;
    found->word_class = header.e_ident[EI_CLASS];
    found->machine = header.e_machine;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
      found->has_loader |= segment.p_type == PT_INTERP;
  }
  elf_end(elf);
}

executable executable_read(const char *path) {
  executable found = {0};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return found;
  char start[MAX_SHEBANG] = "";
  if (pread(descriptor, start, sizeof start - 1, 0) > 0 &&
      sscanf(start, "#! %255[^ \t\n]", found.interpreter) != 1)
    inspect_elf(descriptor, &found);
  close(descriptor);
  return found;
}
