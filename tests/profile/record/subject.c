/* A program whose allocation calls are known. Its first argument names what it does. It uses no
 * stdio, which would allocate too. */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;

static void require(int condition) {
  if (!condition)
    _exit(99);
}

static void churn(size_t size) {
  for (int i = 0; i < ROUNDS; i++) {
    void *block = malloc(size);
    errno = EDOM;
    free(block);
    require(errno == EDOM);
  }
}

static void every_call(void) {
  size_t nothing = strlen(arguments[1]) - strlen("every-call"), too_much = nothing - 1;
  void *blocks[8] = {malloc(10)};
  blocks[1] = calloc(3, 7);
  blocks[2] = aligned_alloc(64, 128);
  blocks[3] = memalign(4096, 5);
  require(posix_memalign(&blocks[4], 32, 33) == 0);
  blocks[5] = realloc(NULL, 40);
  blocks[6] = malloc(nothing);
  blocks[0] = reallocarray(blocks[0], 1000, 500);
  require(!malloc(too_much) && !calloc(too_much, 2) && !realloc(blocks[1], too_much));
  require(posix_memalign(&blocks[7], 3, 8) == EINVAL);
  require(!realloc(blocks[5], nothing));
  free(blocks[7]);
  free(blocks[2]);
  blocks[2] = valloc(1);
  blocks[5] = pvalloc(1);
  _exit(7);
}

/* Blocks too large for glibc's per-thread cache pass between the threads, through one arena. */
static void *trade(void *unused) {
  static void *_Atomic shelf;
  for (int i = 0; i < ROUNDS; i++)
    free(atomic_exchange(&shelf, realloc(malloc(MARKED), MARKED_TOO)));
  return unused;
}

static void run_threads(void *(*body)(void *), void (*meanwhile)(void)) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    require(pthread_create(&threads[i], NULL, body, NULL) == 0);
  if (meanwhile)
    meanwhile();
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

static void threads(void) {
  mallopt(M_ARENA_MAX, 1);
  run_threads(trade, NULL);
}

static void *churn_while_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  churn(MARKED);
  return unused;
}

static void cancelled(void) {
  run_threads(churn_while_cancelled, NULL);
}

static void fork_children(void) {
  void *inherited = malloc(1);
  clearenv();
  for (int i = 0; i < CHILDREN; i++) {
    int status;
    if (fork() == 0) {
      free(inherited);
      churn(IN_CHILD);
      _exit(0);
    }
    require(wait(&status) > 0 && status == 0);
  }
  free(inherited);
}

static void forks(void) {
  run_threads(trade, fork_children);
}

static void execs(void) {
  churn(IN_CHILD);
  execvp(arguments[0], (char *[]){arguments[0], "churns", NULL});
}

static void churns(void) {
  churn(MARKED);
}

static void dies(void) {
  churn(MARKED);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  raise((int)strtol(arguments[2], NULL, 10));
}

static void terminates_snug(void) {
  churn(MARKED);
  kill(getppid(), SIGTERM);
  pause();
}

static void closes(void) {
  for (int i = 0; i < ROUNDS; i++) {
    closefrom(0);
    free(malloc(MARKED));
    require(open("/dev/null", O_RDONLY) == 0);
  }
}

static void ignore(int number) {
  (void)number;
}

static void interrupted(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  churn(MARKED);
}

static void limits_files(void) {
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){FILE_LIMIT, FILE_LIMIT});
  churn(MARKED);
}

static int churn_in_loader(struct dl_phdr_info *info, size_t size, void *data) {
  (void)info, (void)size, (void)data;
  churn(MARKED);
  return 1;
}

static void *use_loader(void *unused) {
  require(!dlsym(RTLD_DEFAULT, "no such symbol") && dlerror());
  dl_iterate_phdr(churn_in_loader, NULL);
  dlclose(dlopen("libm.so.6", RTLD_NOW));
  return unused;
}

static void loads(void) {
  run_threads(use_loader, NULL);
}

static void asks_too_much(void) {
  void *block = malloc((size_t)1 << 31);
  require(block != NULL);
  free(block);
  churn(MARKED);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } modes[] = {
      {"every-call", every_call},
      {"threads", threads},
      {"cancelled", cancelled},
      {"forks", forks},
      {"execs", execs},
      {"churns", churns},
      {"dies", dies},
      {"terminates-snug", terminates_snug},
      {"closes", closes},
      {"interrupted", interrupted},
      {"limits-files", limits_files},
      {"loads", loads},
      {"asks-too-much", asks_too_much},
  };
  arguments = argv;
  for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
    if (strcmp(argv[1], modes[i].name) == 0)
      modes[i].run();
  return 0;
}
