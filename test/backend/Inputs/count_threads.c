#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

void fill(void);

static int started;

int __wrap_pthread_create(void *thread, void *attributes, void *function, void *argument) {
  started++;
  return 1;
}

int main(void) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  fill();
  printf("one each: %d\n", started + 1 == CPU_COUNT(&set));
  CPU_ZERO(&set);
  CPU_SET(sched_getcpu(), &set);
  sched_setaffinity(0, sizeof set, &set);
  started = 0;
  fill();
  printf("pinned: %d more\n", started);
}
