/* Plants the bugs that students write, and has `snug check` find each. An argument is a pattern
 * for the plantings to run, such as "*, explicit"; without one, a few run in one layout each. */
#include "cli/shell.h"
#include "plant.h"

#include <glib.h>

typedef struct bug {
  const char *name;
  const char *layouts;
  const char *sound, *planted;
  const char *report; /* a pattern */
  gboolean is_quick;
} bug;

#define LISTS "explicit segregated"
#define ALL "implicit " LISTS
#define HEADER "  AT(block - TAG) = (tag)size | (tag)used;\n"
#define FOOTER "  AT(after(block) - 2 * TAG) = (tag)size | (tag)used;\n"
#define COPY "memcpy(moved, block, size < kept ? size : kept);"
#define NEVER_REUSED "*the heap ran out, although it had room*"
#define FIRST_AT(function, text) "*\nfirst place: in " function ": " text "\n*"
#define FIRST_IN(function) FIRST_AT(function, "*")
#define FIRST_MACRO(name) "*lacks parentheses*\nfirst place: #define " name "*"
#define LEFT_OVER "*fault: state is left over from the last mm_init*"
#define CUT "*fault: a pointer was cut to 4 bytes*"

static const bug bugs[] = {
    {"a rover inside a merged block", "implicit", "    rover = block;", ";",
     "*`rover` points to*now*inside*" FIRST_AT("merge", "return block;"), FALSE},
    {"a rover on a block that has left the list", "explicit", "rover = next_of(block);", ";",
     "*cause: *`rover` leads to block*in use*" FIRST_AT("index_remove", ";"), FALSE},
    {"a search that does not wrap around", "implicit", "rover = first_block; rover < began;",
     "; 0;", NEVER_REUSED, FALSE},
    {"a list search that does not wrap around", "explicit",
     "found = list_search(head, rover, size);", ";", NEVER_REUSED, FALSE},
    {"a free that does nothing", ALL, "merge(block, size_of(block));", ";",
     NEVER_REUSED FIRST_IN("mm_free"), FALSE},
    {"the footer before the header", ALL, HEADER FOOTER, FOOTER HEADER,
     FIRST_AT("mark", "AT(after(block) - 2 * TAG) = (tag)size | (tag)used;"), FALSE},
    {"no epilogue after growth", ALL, "AT(block + size - TAG) = 1;", "",
     "*no epilogue*" FIRST_AT("grow", "char *block = mem_sbrk((int)size);"), FALSE},
    {"a remainder below the minimum", LISTS, "rest >= MIN_BLOCK", "rest > 0",
     FIRST_AT("mm_malloc", "if (rest > 0) {"), FALSE},
    {"a remainder of nothing", "implicit", "rest >= MIN_BLOCK", "1",
     FIRST_AT("mm_malloc", "if (1) {"), FALSE},
    {"a block unlinked twice", LISTS, "index_remove(next);",
     "index_remove(next); index_remove(next);",
     FIRST_AT("merge", "index_remove(next); index_remove(next);"), FALSE},
    {"a merged block not unlinked", LISTS, "index_remove(next);", "", FIRST_IN("merge"), FALSE},
    {"an allocated block not unlinked", LISTS, "  index_remove(block);\n  size_t rest",
     "  size_t rest", "*cause: *leads to block*in use*" FIRST_IN("mm_malloc"), FALSE},
    {"a list that loops", LISTS, "(uintptr_t)*head;", "(uintptr_t)(*head ? *head : block);",
     FIRST_AT("list_push", "NEXT(block) = (link_word)(uintptr_t)(*head ? *head : block);"), FALSE},
    {"a block put on its list twice", LISTS, "  index_add(block);\n  return",
     "  index_add(block);\n  index_add(block);\n  return",
     "*put on a list twice*" FIRST_AT("merge", "index_add(block);"), FALSE},
    {"a last link that points to itself", "explicit", "PREVIOUS(block) = 0;\n  if",
     "PREVIOUS(block) = 0;\n  if (size_of(block) == MIN_BLOCK)\n    NEXT(block) = block;\n  if",
     "*fault: it is in an endless loop*NEXT(block) = block;*form a circle*", FALSE},
    {"a search that does not advance", "implicit", "; size_of(rover); rover = after(rover))",
     "; size_of(rover);)",
     "*fault: it is in an endless loop*" FIRST_AT("index_find", "for (; size_of(rover);)"), FALSE},
    {"realloc copies the new size", ALL, COPY, "memcpy(moved, block, size);",
     "*fault: realloc read past the end*memcpy(moved, block, size);*", FALSE},
    {"realloc frees before it copies", ALL, "  void *moved = mm_malloc(size);",
     "  mm_free(block);\n  void *fresh = mm_malloc(size);\n  return fresh ? memmove(fresh, block, "
     "size < kept ? size : kept) : NULL;\n  void *moved;",
     "*fault: realloc did not keep*copy first*" FIRST_AT("mm_realloc", "*mm_*"), FALSE},
    {"realloc copies too little", "implicit", "size_of(block) - 2 * TAG;",
     "size_of(block) - 4 * TAG;", "*fault: realloc did not keep*", FALSE},
    {"a rover that mm_init does not reset", "implicit", "  rover = first_block;\n",
     "  rover = rover ? rover : first_block;\n", LEFT_OVER "`rover`*", FALSE},
    {"a head that mm_init does not reset", "explicit", "head = rover = NULL;", "rover = NULL;",
     LEFT_OVER "`head`*", TRUE},
    {"heads that mm_init does not reset", "segregated", "memset(heads, 0, sizeof heads);", "",
     LEFT_OVER "`heads`*", FALSE},
    {"links in 4 bytes", LISTS, "typedef char *link_word;", "typedef unsigned link_word;", CUT,
     FALSE},
    {"a rover in 4 bytes", "implicit", "char *began = rover;",
     "char *began = rover = (char *)(uintptr_t)(unsigned)(uintptr_t)rover;", CUT, FALSE},
    {"an argument without parentheses", ALL, "(*(tag *)(address))",
     "(*(tag *)(void *)((tag *)address))", FIRST_MACRO("AT(address)"), FALSE},
    {"a macro without parentheses", ALL, "#define TAG sizeof(tag)",
     "#define TAG sizeof(tag) / 2 + sizeof(tag) / 2", FIRST_MACRO("TAG"), FALSE},
    {"no room for the footer", LISTS, "ROUND_UP(size + 2 * TAG)", "ROUND_UP(size + TAG)",
     FIRST_AT("mm_malloc", "size_t need = ROUND_UP(size + TAG);"), FALSE},
    {"growth that ignores the request", "implicit", "grow(need < GROWTH ? GROWTH : need)",
     "grow(GROWTH)",
     "*fault: it crashed*too few for the request*went below zero*" FIRST_AT("mm_malloc",
                                                                            "*grow(GROWTH)*"),
     TRUE},
    {"realloc copies the old size", ALL, COPY, "memcpy(moved, block, kept);",
     "*hint: The copy at mm.c:* in mm_realloc is longer than the new size*", TRUE},
    {"a write into a neighbour", ALL, "  mark(block, size, 0);",
     "  mark(block, size, 0);\n  if (size_of(block + size))\n    block[size] ^= 3;",
     "*fault: it wrote into a live payload*block[size] ^= 3;*", TRUE},
    {"no padding before the first block", ALL, "char *base = mem_sbrk(2 * TAG);",
     "char *base = (char *)mem_sbrk(3 * TAG) + TAG;", "*is not aligned*padding*", FALSE},
    {"a flag kept from unwritten memory", "implicit", "  size_t rest =",
     "  if (AT(block + 2 * TAG) == ~(tag)0)\n    block = grow(need);\n  size_t rest =",
     "*fault: it read heap memory that it never wrote*== ~(tag)0*", TRUE},
    {"an epilogue past the heap", "explicit", "AT(block + size - TAG) = 1;",
     "AT(block + size - TAG) = AT(block + size) = 1;", "*fault: it wrote past the end of the heap*",
     FALSE},
    {"a calloc that does not clear", LISTS, "memset(block, 0, count * size)", "block",
     "*fault: calloc did not clear*snug's own format*", FALSE},
    {"no test for NULL in free", LISTS, "  if (block)\n    merge", "  merge",
     "*fault: it crashed*mm_free(NULL)*", FALSE},
    {"a search that ignores the size", LISTS, "if (size_of(block) >= size)", "if (size_of(block))",
     "*cause: *it chooses the block*" FIRST_IN("list_search"), TRUE},
    {"a block that is merged into and stays listed", LISTS, "    index_remove(block);\n    size +=",
     "    size +=", "*cause: *without being*" FIRST_IN("merge"), TRUE},
    {"a remainder that is put on no list", "explicit", "    index_add(after(block));", "",
     FIRST_IN("mm_malloc"), FALSE},
    {"a prologue that is never written", "implicit", "  AT(base) = 1;", "",
     "*first:\n  1. mm.c:* in mm_init*", FALSE},
    {"a search whose result has no first value", "explicit",
     "  for (char *block = from; block != until; block = next_of(block))\n    if (size_of(block) "
     ">= size)\n      return block;\n  return NULL;",
     "  char *best;\n  for (char *block = from; block != until; block = next_of(block))\n    if "
     "(size_of(block) >= size)\n      best = block;\n  return best;",
     FIRST_AT("list_search", "char *best;"), FALSE},
    {"realloc reads the old size from the wrong place", "implicit", "size_of(block) - 2 * TAG;",
     "AT((char *)block - 2 * TAG) / 2;",
     "*first:\n  1. mm.c:* in mm_realloc *\n         size_t kept =*", TRUE},
    {"a constant without parentheses", "implicit",
     "#define ROUND_UP(size) (((size) + 2 * TAG - 1) / (2 * TAG) * (2 * TAG))",
     "#define PAIR TAG * 2\n#define ROUND_UP(size) (((size) + PAIR - 1) / PAIR * PAIR)",
     FIRST_MACRO("PAIR"), FALSE},
    {"a search that passes over free blocks", "explicit", "if (size_of(block) >= size)",
     "if (size_of(block) == size)", FIRST_AT("list_search", "if (size_of(block) == size)"), FALSE},
    {"a block that is found and not returned", "implicit", "    mark(block, need + rest, 1);\n",
     "    mark(block, need + rest, 1);\n    return NULL;\n", FIRST_AT("mm_malloc", "return NULL;"),
     FALSE},
    {"a first growth that is too small", "implicit", "  first_block = base + 2 * TAG;\n",
     "  AT(base + 3 * TAG) = 1;\n  first_block = base + 4 * TAG;\n  if (is_used(first_block))\n    "
     "grow(GROWTH);\n",
     FIRST_AT("start", "char *base = mem_sbrk(2 * TAG);"), FALSE},
    {"a growth that breaks the alignment", "segregated", "  char *block = mem_sbrk((int)size);",
     "  size += TAG;\n  char *block = mem_sbrk((int)size);",
     "*no multiple of 16*" FIRST_AT("grow", "char *block = mem_sbrk((int)size);"), FALSE},
    {"a merge that returns before it lists the block", LISTS, "  mark(block, size, 0);\n",
     "  mark(block, size, 0);\n  if (next == block + size)\n    return block;\n", FIRST_IN("merge"),
     FALSE},
    {"a mask that is negated", ALL, "& ~(tag)7;", "& !7;",
     FIRST_AT("size_of", "return AT(block - TAG) & !7;"), FALSE},
    {"a comparison in place of an assignment", LISTS, "    *head = next_of(block);",
     "    *head == next_of(block);", FIRST_AT("list_remove", "*head == next_of(block);"), FALSE},
    {"a local variable that hides the rover", "implicit", "  char *began = rover;",
     "  static char *rover;\n  char *began = rover;", FIRST_AT("index_find", "static char *rover;"),
     FALSE},
    {"a realloc that calls the C library", "implicit", "  void *moved = mm_malloc(size);",
     "  void *moved = malloc(size);", FIRST_AT("mm_realloc", "void *moved = malloc(size);"), FALSE},
    {"a checker that objects", "segregated", "  return true;", "  return mem_heapsize() < 1000;",
     "*fault: its own mm_checkheap complained*", FALSE},
};

typedef struct planting {
  const bug *what;
  char *layout;
} planting;

/* Whatever the bug, the report has a line, and the trace is short. The Makefile keeps the build at
 * 64 bits. Waste gets advice, and no trace is saved for it. The first place is repeated at the end,
 * so that no pattern can take a later one for it. */
static const char demands[] =
    "echo 'CFLAGS = -O2' >Makefile; snug check mm.c >report || test $? = 1\n"
    "cat report\n"
    "awk '$1 == \"1.\" { within = $3 == \"in\" ? \"in \" $4 \": \" : \"\"; getline; sub(/^ */, "
    "\"\")\n"
    "  print \"first place: \" within $0; exit }' report\n"
    "grep -qE '^  1. mm.c:[0-9]+ ' report\n"
    "grep -q '^advice: the heap ran out' report ||\n"
    "  test $(grep -c '^[afrc] ' mm-fault.rep) -le 20\n";

static void is_found(void **state) {
  const planting *each = *state;
  assert_planted(each->layout, each->what->sound, each->what->planted, demands, 0,
                 each->what->report, "");
}

/* The trace is given, since the one that snug finds is shrunk only as far as its time allows. */
static void a_lost_footer_is_explained(void **state) {
  (void)state;
  assert_planted(
      "implicit", "ROUND_UP(size + 2 * TAG)", "ROUND_UP(size + TAG)",
      "echo 'CFLAGS = -O2' >Makefile; printf 'a 0 508\\na 1 8\\n' >full.rep\n"
      "snug check mm.c full.rep",
      1,
      "*asked for 508 bytes*room for 504*first:\n  1. mm.c:* in mm_malloc *\n  2. *"
      "<- it starts here*AT(after(block) - 2 * TAG) =*hint: Operation 1 wrote*too small*",
      "");
}

int main(int argc, char **argv) {
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  static planting plantings[3 * G_N_ELEMENTS(bugs)];
  static struct CMUnitTest tests[G_N_ELEMENTS(plantings)] = {
      {.name = "a footer under the program's data, implicit",
       .test_func = a_lost_footer_is_explained}};
  size_t count = 1;
  for (const bug *each = bugs; each < bugs + G_N_ELEMENTS(bugs); each++) {
    g_auto(GStrv) layouts = g_strsplit(each->layouts, " ", -1);
    for (size_t i = 0; layouts[i] && (argc > 1 || (each->is_quick && i == 0)); i++, count++) {
      plantings[count] = (planting){each, g_strdup(layouts[i])};
      tests[count] = (struct CMUnitTest){.name = g_strdup_printf("%s, %s", each->name, layouts[i]),
                                         .test_func = is_found,
                                         .initial_state = &plantings[count]};
    }
  }
  return _cmocka_run_group_tests("bugs", tests, count, NULL, NULL);
}
