#include <stdio.h>

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }

struct command { const char *name; int (*run)(int); double weight; } commands[] = {{"twice", twice, 0.1}, {"negated", negated, -2}};
struct __attribute__((packed)) { char tag; int value; } packed = {'p', 77};
short grid[2][3] = {{1, 2, 3}, {0}}, *corner = &grid[0][2];
int sparse[40] = {[1] = 5};
const char *tail = &"head and tail"[9];
extern int doubled(int) __attribute__((alias("twice")));
int (*const chosen)(int) = doubled;

int main(void) {
  for (int i = 0; i < 2; i++)
    printf("%s %d %g\n", commands[i].name, commands[i].run(*corner), commands[i].weight);
  printf("%c %d %d %s %d\n", packed.tag, packed.value, sparse[1], tail, chosen(4));
}
