#include "terminal.h"

#include "io/message.h"
#include "trace/write.h"

#include <inttypes.h>
#include <unistd.h>

/* One word of a line of blocks. */
typedef struct word {
  int64_t start, size;
  text_style colour;
  char text[48];
} word;

static bool is_alive(lifetime when, size_t moment) {
  return when.born <= (int64_t)moment && (!when.life || (int64_t)moment < when.born + when.life);
}

static int by_address(const void *a, const void *b) {
  int64_t left = ((const word *)a)->start, right = ((const word *)b)->start;
  return (left > right) - (left < right);
}

static void add_pieces(GArray *words, const history_run *run, size_t moment) {
  for (unsigned i = 0; i < run->pieces->len; i++) {
    const piece *each = &g_array_index(run->pieces, piece, i);
    word next = {each->start, each->size, each->kind == PIECE_SLAB ? STYLE_DIM : STYLE_YELLOW, ""};
    if (each->kind == PIECE_SLAB)
      g_snprintf(next.text, sizeof next.text, "slab(%" PRId64 "x%" PRId64 ")", each->size / each->a,
                 each->a);
    else
      g_snprintf(next.text, sizeof next.text, "%s(%" PRId64 ")",
                 each->kind == PIECE_TOP ? "top" : "", each->size);
    if (each->kind != PIECE_CONTROL && is_alive(each->when, moment))
      g_array_append_val(words, next);
  }
}

static void add_blocks(GArray *words, const heap_history *history, const history_run *run,
                       size_t moment) {
  for (unsigned i = 0; i < run->blocks->len; i++) {
    const history_block *block = &g_array_index(history->blocks, history_block, i);
    const run_block *place = &g_array_index(run->blocks, run_block, i);
    if (!is_alive(block->when, moment) || place->address < 0)
      continue;
    word next = {place->address - (place->slot ? 0 : run->header), block->size + place->extra,
                 block->when.born == (int64_t)moment ? STYLE_GREEN : STYLE_BLUE, ""};
    g_snprintf(next.text, sizeof next.text, "[#%u %" PRId64 "]",
               history->source->origins[block->when.born - 1].id, next.size);
    g_array_append_val(words, next);
  }
}

/* Of an allocator that is not transparent, the gaps between payloads stand for free blocks. */
static void print_gap(const history_run *run, int64_t from, int64_t to) {
  if (!run->transparent && to > from)
    printf(" %s(%" PRId64 ")%s", style(stdout, STYLE_YELLOW), to - from,
           style(stdout, STYLE_PLAIN));
}

static void print_blocks(const heap_history *history, const history_run *run, size_t moment) {
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(word));
  add_pieces(words, run, moment);
  add_blocks(words, history, run, moment);
  g_array_sort(words, by_address);
  const run_step *step = &g_array_index(run->steps, run_step, moment);
  int64_t end = 0;
  printf("%5s", "");
  for (unsigned i = 0; i < words->len; i++) {
    const word *each = &g_array_index(words, word, i);
    print_gap(run, end, each->start);
    bool has_rover = step->rover && step->rover == each->start;
    printf(" %s%s%s%s", has_rover ? ">" : "", style(stdout, each->colour), each->text,
           style(stdout, STYLE_PLAIN));
    end = each->start + each->size;
  }
  print_gap(run, end, step->heap);
  putchar('\n');
}

static void fill(GString *sentence, const char *placeholder, int64_t number) {
  g_autofree char *text = g_str_has_suffix(placeholder, "address}")
                              ? g_strdup_printf("0x%" PRIx64, number)
                              : g_strdup_printf("%" PRId64 " B", number);
  g_string_replace(sentence, placeholder, text, 0);
}

static void print_sentence(const heap_history *history, const history_run *run, size_t moment) {
  const run_step *step = &g_array_index(run->steps, run_step, moment);
  g_autoptr(GString) sentence = g_string_new(run->sentences->pdata[step->sentence]);
  fill(sentence, "{amount}", step->amount);
  fill(sentence, "{merged}", step->merged);
  fill(sentence, "{growth}", step->heap - step[-1].heap);
  for (unsigned i = 0; i < run->blocks->len; i++) {
    const history_block *block = &g_array_index(history->blocks, history_block, i);
    bool is_new = is_alive(block->when, moment);
    if (is_new == is_alive(block->when, moment - 1))
      continue;
    fill(sentence, is_new ? "{size}" : "{old_size}", block->size);
    fill(sentence, is_new ? "{address}" : "{old_address}",
         g_array_index(run->blocks, run_block, i).address);
  }
  puts(sentence->str);
}

static void print_moment(const heap_history *history, size_t moment) {
  char text[TRACE_OP_TEXT_SIZE];
  trace_op_text(history->source, moment - 1, text);
  for (unsigned i = 0; i < history->runs->len; i++) {
    const history_run *run = history->runs->pdata[i];
    if (moment > MAX(run->done, run->fault_moment))
      continue;
    printf("%s%4zu  %-12s%s ", style(stdout, STYLE_BOLD), moment, text, style(stdout, STYLE_PLAIN));
    if (history->runs->len > 1)
      printf("%s: ", run->name);
    if (moment <= run->done) {
      print_sentence(history, run, moment);
      print_blocks(history, run, moment);
    }
    if (run->fault && moment == run->fault_moment)
      printf("%sfault:%s %s\n", style(stdout, STYLE_RED), style(stdout, STYLE_PLAIN), run->fault);
  }
}

/* Waits for Enter, and erases its echo. Returns false at the end of the input or at "q". */
static bool wait_for_reader(void) {
  char line[64];
  fflush(stdout);
  if (!fgets(line, sizeof line, stdin) || line[0] == 'q')
    return false;
  if (isatty(STDIN_FILENO) && *style(stdout, STYLE_PLAIN))
    fputs("\033[A\033[K", stdout);
  return true;
}

void terminal_print(const heap_history *history, size_t first, bool stepping) {
  size_t last = 0;
  for (unsigned i = 0; i < history->runs->len; i++) {
    const history_run *run = history->runs->pdata[i];
    last = MAX(last, MAX(run->done, run->fault_moment));
  }
  if (stepping)
    note("Enter steps, and q then Enter ends");
  for (size_t moment = CLAMP(first, 1, last); moment <= last; moment++) {
    print_moment(history, moment);
    if (stepping && moment < last && !wait_for_reader())
      return;
  }
}
