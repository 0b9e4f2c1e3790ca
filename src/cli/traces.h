/* Loads the traces that a command line names, and chooses the rules for them. On failure, each
 * function prints why and returns NULL or false. */
#ifndef SNUG_CLI_TRACES_H
#define SNUG_CLI_TRACES_H

#include "trace/read.h"

/* --rules, and what it was given; NULL without it. */
extern const GOptionEntry rules_options[];
extern const lab_rules *rules_option;

/* --heap-limit, and the limit for a trace: that option's, else trace_heap_limit. */
extern const GOptionEntry heap_limit_options[];
uint64_t traces_heap_limit(const trace *source, const lab_rules *rules);

/* For our own strategies: that option's, else an ample one. Passing the lab's limit is then a
 * result to show, not a fault; buddy does so on the classic traces. */
uint64_t traces_strategy_heap_limit(const trace *source, const lab_rules *rules);

/* Opens memlib for a replay of `source`. */
bool traces_open_heap(const trace *source, uint64_t limit);

trace *traces_load_one(const char *path);

/* Each operand is a file, or a folder of *.rep and *.rep.gz files; with none, loads the bundled
 * traces. Skips, with a note, any that needs an emulated heap. The array is never empty. */
GPtrArray *traces_load(char **operands);

/* Those of --rules, else those that the headers imply, else the classic ones. */
const lab_rules *traces_rules(const GPtrArray *traces);

#endif
