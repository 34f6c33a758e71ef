#include <stdio.h>

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
ints start = {1, -2, 3, -4};

int main(void) {
  ints v = start * 3 + (ints){5, 6, 7, 8};
  ints reversed = __builtin_shufflevector(v, start, 3, 2, 5, 0);
  floats halves = __builtin_convertvector(reversed, floats) / 2;
  v[1] = __builtin_reduce_add(v > 0);
  printf("%d %d %g %g\n", v[1], __builtin_reduce_max(reversed), halves[0], halves[2]);
}
