#include "object.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

static void object_read_notes(struct object *object, const ElfW(Phdr) * segment) {
  size_t mask = segment->p_align == 8 ? 7 : 3;
  const uint8_t *at = (const uint8_t *)(object->bias + segment->p_vaddr);
  for (const uint8_t *end = at + segment->p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
    const ElfW(Nhdr) *note = (const void *)at;
    at += (sizeof *note + note->n_namesz + mask) & ~mask;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU") {
      object->build_id = at;
      object->build_id_size = note->n_descsz;
    }
    at += (note->n_descsz + mask) & ~mask;
  }
}

static void object_read(struct object *object, const struct dl_phdr_info *loaded) {
  *object = (struct object){.start = UINTPTR_MAX, .bias = loaded->dlpi_addr};
  object->name = loaded->dlpi_name ? loaded->dlpi_name : "";
  for (size_t each = 0; each < loaded->dlpi_phnum; each++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[each];
    uintptr_t start = object->bias + segment->p_vaddr;
    if (segment->p_type == PT_LOAD) { /* these are in the order of their addresses */
      object->start = start < object->start ? start : object->start;
      object->end = start + segment->p_memsz;
    } else if (segment->p_type == PT_GNU_EH_FRAME) {
      object->eh_frame_hdr = (const uint8_t *)start;
    } else if (segment->p_type == PT_NOTE && !object->build_id) {
      object_read_notes(object, segment);
    }
  }
  object->key = hash_add(object->start, object->end);
  if (object->build_id && object->build_id_size >= sizeof(uint64_t)) {
    uint64_t head;
    __builtin_memcpy(&head, object->build_id, sizeof head);
    object->key = hash_add(object->key, head);
  } else {
    for (const char *letter = object->name; *letter; letter++)
      object->key = hash_add(object->key, (uint8_t)*letter);
  }
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE

/* From version 2.35 on, glibc has a search that takes no lock. */
bool object_find(uintptr_t address, struct object *object) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found))
    return false;
  struct dl_phdr_info loaded = {.dlpi_addr = found.dlfo_link_map->l_addr,
                                .dlpi_name = found.dlfo_link_map->l_name};
  const ElfW(Ehdr) *header = found.dlfo_map_start;
  if (!__builtin_memcmp(header->e_ident, ELFMAG, SELFMAG)) {
    loaded.dlpi_phdr = (const void *)((const char *)header + header->e_phoff);
    loaded.dlpi_phnum = header->e_phnum;
  } else if (!*loaded.dlpi_name) { /* a program with gaps is found one segment at a time */
    loaded.dlpi_phdr = (const void *)getauxval(AT_PHDR);
    loaded.dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
  }
  object_read(object, &loaded);
  return address >= object->start && address < object->end;
}

#else

struct object_search {
  uintptr_t address;
  struct object *object;
};

static int object_try(struct dl_phdr_info *loaded, size_t size, void *context) {
  (void)size;
  const struct object_search *search = context;
  object_read(search->object, loaded);
  return search->address >= search->object->start && search->address < search->object->end;
}

bool object_find(uintptr_t address, struct object *object) {
  return dl_iterate_phdr(object_try, &(struct object_search){address, object});
}

#endif
