/* The formats are those of DWARF 4, section 6.4, and of the Linux Standard Base's chapter on
 * exception frames. An FDE describes one function, and a CIE what several FDEs share. */
#include "cfi.h"

#include <stddef.h>

#if defined(__aarch64__)
enum { DWARF_FP = 29, DWARF_SP = 31 };
#elif defined(__i386__)
enum { DWARF_FP = 5, DWARF_SP = 4 };
#else
enum { DWARF_FP = 6, DWARF_SP = 7 };
#endif

/* The first three hold an operand in their low six bits. */
enum cfi_opcode {
  CFI_ADVANCE = 0x40,
  CFI_OFFSET = 0x80,
  CFI_RESTORE = 0xc0,
  CFI_NOP = 0x00,
  CFI_ADVANCE_1 = 0x02,
  CFI_ADVANCE_2 = 0x03,
  CFI_ADVANCE_4 = 0x04,
  CFI_OFFSET_EXTENDED = 0x05,
  CFI_RESTORE_EXTENDED = 0x06,
  CFI_UNDEFINED = 0x07,
  CFI_SAME_VALUE = 0x08,
  CFI_REMEMBER_STATE = 0x0a,
  CFI_RESTORE_STATE = 0x0b,
  CFI_DEF_CFA = 0x0c,
  CFI_DEF_CFA_REGISTER = 0x0d,
  CFI_DEF_CFA_OFFSET = 0x0e,
  CFI_OFFSET_EXTENDED_SIGNED = 0x11,
  CFI_NEGATE_RETURN_SIGNING = 0x2d,
  CFI_ARGS_SIZE = 0x2e
};

enum {
  CFI_TABLE_ENCODING = 0x3b, /* pairs of 32-bit offsets from the header, as all linkers write */
  CFI_OFFSET_MASK = (1 << 30) - 1,
  CFI_SAVED_STATES = 8
};

struct cfi_reader {
  const uint8_t *at;
  uintptr_t location; /* the instruction that `rule` is for */
  uint64_t code_factor, return_register;
  int64_t data_factor;
  struct cfi_rule rule, initial, saved[CFI_SAVED_STATES];
  size_t saved_count;
};

/* All the machines that unwind.c knows are little-endian. */
static uint64_t cfi_fixed(struct cfi_reader *reader, size_t size) {
  uint64_t value = 0;
  for (size_t each = 0; each < size; each++)
    value |= (uint64_t)*reader->at++ << 8 * each;
  return value;
}

static uint64_t cfi_unsigned(struct cfi_reader *reader) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    value |= (uint64_t)(*reader->at & 127) << shift % 64;
    if (*reader->at++ < 128)
      return value;
  }
}

static int64_t cfi_signed(struct cfi_reader *reader) {
  const uint8_t *start = reader->at;
  uint64_t value = cfi_unsigned(reader), bits = 7 * (uint64_t)(reader->at - start);
  return (int64_t)(bits < 64 && reader->at[-1] & 64 ? value | UINT64_MAX << bits : value);
}

/* A pointer as it is stored, without the base that its encoding names. */
static uint64_t cfi_pointer(struct cfi_reader *reader, unsigned encoding) {
  static const uint8_t sizes[8] = {sizeof(void *), 0, 2, 4, 8};
  return sizes[encoding % 8] ? cfi_fixed(reader, sizes[encoding % 8]) : cfi_unsigned(reader);
}

static void cfi_set_slot(struct cfi_reader *reader, uint64_t number, int64_t factored) {
  int64_t slot = factored * reader->data_factor / (int64_t)sizeof(void *);
  slot = slot == (int16_t)slot ? slot : 0;
  if (number == DWARF_FP)
    reader->rule.fp_slot = (int16_t)slot;
  else if (number == reader->return_register)
    reader->rule.return_slot = (int16_t)slot;
}

static void cfi_restore_slot(struct cfi_reader *reader, uint64_t number) {
  if (number == DWARF_FP)
    reader->rule.fp_slot = reader->initial.fp_slot;
  else if (number == reader->return_register)
    reader->rule.return_slot = reader->initial.return_slot;
}

static void cfi_set_base(struct cfi_reader *reader) {
  uint64_t number = cfi_unsigned(reader);
  reader->rule.cfa_base = number == DWARF_SP   ? CFA_FROM_SP
                          : number == DWARF_FP ? CFA_FROM_FP
                                               : CFA_UNKNOWN;
}

/* False for an instruction that cannot be followed, such as an expression. */
static bool cfi_step(struct cfi_reader *reader) {
  unsigned opcode = *reader->at++;
  uint64_t operand = opcode % CFI_ADVANCE;
  switch (opcode < CFI_ADVANCE ? opcode : opcode - operand) {
  case CFI_ADVANCE_1:
  case CFI_ADVANCE_2:
  case CFI_ADVANCE_4:
    operand = cfi_fixed(reader, (size_t)1 << (opcode - CFI_ADVANCE_1));
    __attribute__((fallthrough));
  case CFI_ADVANCE:
    reader->location += (uintptr_t)(operand * reader->code_factor);
    return true;
  case CFI_OFFSET_EXTENDED:
    operand = cfi_unsigned(reader);
    __attribute__((fallthrough));
  case CFI_OFFSET:
    cfi_set_slot(reader, operand, (int64_t)cfi_unsigned(reader));
    return true;
  case CFI_OFFSET_EXTENDED_SIGNED:
    operand = cfi_unsigned(reader);
    cfi_set_slot(reader, operand, cfi_signed(reader));
    return true;
  case CFI_RESTORE_EXTENDED:
    operand = cfi_unsigned(reader);
    __attribute__((fallthrough));
  case CFI_RESTORE:
    cfi_restore_slot(reader, operand);
    return true;
  case CFI_UNDEFINED:
  case CFI_SAME_VALUE:
    cfi_set_slot(reader, cfi_unsigned(reader), 0);
    return true;
  case CFI_REMEMBER_STATE:
    if (reader->saved_count == CFI_SAVED_STATES)
      return false;
    reader->saved[reader->saved_count++] = reader->rule;
    return true;
  case CFI_RESTORE_STATE:
    if (!reader->saved_count)
      return false;
    reader->rule = reader->saved[--reader->saved_count];
    return true;
  case CFI_DEF_CFA:
    cfi_set_base(reader);
    __attribute__((fallthrough));
  case CFI_DEF_CFA_OFFSET:
    reader->rule.cfa_offset = cfi_unsigned(reader) & CFI_OFFSET_MASK;
    return true;
  case CFI_DEF_CFA_REGISTER:
    cfi_set_base(reader);
    return true;
  case CFI_ARGS_SIZE:
    cfi_unsigned(reader);
    return true;
  default:
    return opcode == CFI_NOP || opcode == CFI_NEGATE_RETURN_SIGNING;
  }
}

static bool cfi_run(struct cfi_reader *reader, const uint8_t *end, uintptr_t address) {
  while (reader->at < end && reader->location <= address)
    if (!cfi_step(reader))
      return false;
  return true;
}

/* Reads the length that starts a CIE or an FDE, and gives the entry's end. */
static const uint8_t *cfi_enter(struct cfi_reader *reader, const uint8_t *entry) {
  reader->at = entry;
  uint64_t length = cfi_fixed(reader, 4);
  return reader->at + length;
}

/* Also gives the encoding of the addresses in the CIE's FDEs. */
static bool cfi_run_cie(struct cfi_reader *reader, const uint8_t *cie, unsigned *encoding) {
  const uint8_t *end = cfi_enter(reader, cie);
  reader->at += 5; /* its id and version */
  const uint8_t *augmentation = reader->at;
  while (*reader->at++)
    continue;
  if (*augmentation != 'z')
    return false;
  reader->code_factor = cfi_unsigned(reader);
  reader->data_factor = cfi_signed(reader);
  reader->return_register = cfi_unsigned(reader);
  uint64_t size = cfi_unsigned(reader);
  const uint8_t *instructions = reader->at + size;
  while (*++augmentation) {
    if (*augmentation == 'P')
      cfi_pointer(reader, *reader->at++);
    else if (*augmentation == 'R')
      *encoding = *reader->at++;
    else if (*augmentation == 'L')
      reader->at++;
    else if (*augmentation == 'S') /* the frame of a signal handler's caller */
      return false;
  }
  reader->at = instructions;
  return cfi_run(reader, end, UINTPTR_MAX);
}

/* The table's row for the last function that starts at or before the address, or NULL. */
static const int32_t *cfi_search(const uint8_t *header, uintptr_t address) {
  if (!header || header[0] != 1 || header[3] != CFI_TABLE_ENCODING)
    return NULL;
  struct cfi_reader reader = {.at = header + 4};
  cfi_pointer(&reader, header[1]);
  size_t low = 0, high = (size_t)cfi_pointer(&reader, header[2]);
  const int32_t *table = (const void *)reader.at;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)(header + table[2 * middle]) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &table[2 * (low - 1)] : NULL;
}

struct cfi_rule cfi_find_rule(const uint8_t *eh_frame_hdr, uintptr_t address) {
  const struct cfi_rule unknown = {0};
  const int32_t *row = cfi_search(eh_frame_hdr, address);
  if (!row)
    return unknown;
  struct cfi_reader reader = {0};
  const uint8_t *end = cfi_enter(&reader, eh_frame_hdr + row[1]), *link = reader.at;
  unsigned encoding = 0;
  if (!cfi_run_cie(&reader, link - cfi_fixed(&reader, 4), &encoding))
    return unknown;
  reader.initial = reader.rule;
  reader.location = (uintptr_t)(eh_frame_hdr + row[0]);
  reader.at = link + 4;
  cfi_pointer(&reader, encoding); /* the function's start once more */
  if (address - reader.location >= cfi_pointer(&reader, encoding))
    return unknown;
  uint64_t augmentation_size = cfi_unsigned(&reader);
  reader.at += augmentation_size;
  return cfi_run(&reader, end, address) && reader.rule.return_slot ? reader.rule : unknown;
}
