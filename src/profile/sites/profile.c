#include "profile.h"

#include "io/message.h"
#include "io/shell_word.h"

#include <errno.h>
#include <math.h>

const char *const measure_names[MEASURES] = {"peak", "live", "allocated", "growth"};

static const char damaged[] = "the profile is damaged or cut short";

static bool is_plausible(double number) {
  return fabs(number) < 0x1p62; /* false also for NaN */
}

/* Sums of fractions may leave a trace where all was freed. */
static void set_amount(heap_profile *self, profile_stack *stack, measure which,
                       struct profile_amount amount) {
  if (fabs(amount.blocks) < 0.01 && fabs(amount.bytes) < 1)
    return;
  stack->amounts[which] = amount;
  self->totals[which].bytes += amount.bytes;
  self->totals[which].blocks += amount.blocks;
}

static bool add_site(heap_profile *self, const struct profile_site *site, symbolizer *names) {
  if (site->record.size < sizeof *site ||
      site->record.size != sizeof *site + site->depth * sizeof *site->frames)
    return false;
  const struct profile_amount amounts[] = {
      [MEASURE_PEAK] = site->peaks == self->header.peaks ? site->at_peak : site->live,
      [MEASURE_LIVE] = site->live,
      [MEASURE_ALLOCATED] = site->allocated};
  profile_stack stack = {0};
  for (measure which = 0; which < G_N_ELEMENTS(amounts); which++) {
    set_amount(self, &stack, which, amounts[which]);
    if (!is_plausible(self->totals[which].bytes) || !is_plausible(self->totals[which].blocks))
      return false;
  }
  stack.caller = names ? symbolizer_add_stack(names, site->frames, site->depth) : 0;
  g_array_append_val(self->stacks, stack);
  return true;
}

static bool add_records(heap_profile *self, const char *at, const char *end, symbolizer *names) {
  for (uint32_t objects = 0; at < end;) {
    const struct profile_record *record = (const void *)at;
    if (record->size < sizeof *record || record->size % 8 || record->size > (size_t)(end - at))
      return false;
    if (record->kind == RECORD_OBJECT && record->size == sizeof(struct profile_object)) {
      const struct profile_object *object = (const void *)at;
      if (object->build_id_size > sizeof object->build_id)
        return false;
      if (names)
        symbolizer_set_object(names, objects++, object);
    } else if (record->kind != RECORD_SITE || !add_site(self, (const void *)at, names)) {
      return false;
    }
    at += record->size;
  }
  return true;
}

static const char *check_header(const struct profile_header *header, size_t size) {
  if (size < offsetof(struct profile_header, process) ||
      memcmp(header->magic, PROFILE_MAGIC, sizeof header->magic) != 0)
    return "not a profile of snug's";
  if (header->version != PROFILE_VERSION)
    return "the profile has a format that this snug does not read";
  if (size < sizeof *header || header->size > size || header->size < sizeof *header ||
      header->size % 8 || header->point_count > PROFILE_POINTS)
    return damaged;
  for (size_t i = 0; i < header->point_count; i++)
    if (!is_plausible(header->points[i].bytes))
      return damaged;
  return NULL;
}

heap_profile *profile_parse(const void *data, size_t size, symbolizer *names,
                            const char **problem) {
  const struct profile_header *header = data;
  if ((*problem = check_header(header, size)))
    return NULL;
  heap_profile *self = g_new0(heap_profile, 1);
  self->header = *header;
  self->command = shell_line(header->command, sizeof header->command);
  self->callers = names ? symbolizer_tree(names) : NULL;
  self->stacks = g_array_new(FALSE, FALSE, sizeof(profile_stack));
  if (add_records(self, (const char *)(header + 1), (const char *)data + header->size, names))
    return self;
  profile_free(self);
  *problem = damaged;
  return NULL;
}

/* The file is mostly a hole, and its process may still be writing: so it is read and not mapped,
 * and only as far as its header says. */
heap_profile *profile_load(const char *path, symbolizer *names) {
  FILE *file = fopen(path, "rbe");
  if (!file) {
    fail("%s: %s", path, g_strerror(errno));
    return NULL;
  }
  g_autofree struct profile_header *header = g_malloc(PROFILE_MAX_SIZE);
  size_t size = fread(header, 1, sizeof *header, file);
  if (size == sizeof *header && header->size > size && header->size <= PROFILE_MAX_SIZE)
    size += fread(header + 1, 1, header->size - size, file);
  const char *problem = ferror(file) ? g_strerror(errno) : NULL;
  fclose(file);
  heap_profile *self = problem ? NULL : profile_parse(header, size, names, &problem);
  if (!self)
    fail("%s: %s", path, problem);
  return self;
}

void profile_free(heap_profile *self) {
  g_array_unref(self->stacks);
  g_free(self->command);
  g_free(self);
}

void profile_compare(heap_profile *self, const heap_profile *earlier) {
  for (unsigned i = 0; i < self->stacks->len; i++) {
    profile_stack *stack = &g_array_index(self->stacks, profile_stack, i);
    struct profile_amount growth = stack->amounts[MEASURE_LIVE];
    if (i < earlier->stacks->len) {
      const profile_stack *before = &g_array_index(earlier->stacks, profile_stack, i);
      growth.bytes -= before->amounts[MEASURE_LIVE].bytes;
      growth.blocks -= before->amounts[MEASURE_LIVE].blocks;
    }
    set_amount(self, stack, MEASURE_GROWTH, growth);
  }
}
