#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int main(void) {
  int numbers[12];
  unsigned state = 7;
  for (int i = 0; i < 12; i++)
    numbers[i] = (state = state * 1103515245u + 12345u) >> 20;
  qsort(numbers, 12, sizeof *numbers, ascending);
  for (int i = 0; i < 12; i++)
    printf("%d\n", numbers[i]);
}
