#include <stdio.h>

static int run(const unsigned char *code) {
  static const void *const steps[] = {&&push, &&add, &&multiply, &&stop};
  int stack[8], *top = stack;
  goto *steps[*code++];
push:
  *top++ = *code++;
  goto *steps[*code++];
add:
  top--, top[-1] += *top;
  goto *steps[*code++];
multiply:
  top--, top[-1] *= *top;
  goto *steps[*code++];
stop:
  return top[-1];
}

unsigned char program[] = {0, 6, 0, 3, 0, 4, 1, 2, 3};

int main(void) { printf("%d\n", run(program)); }
