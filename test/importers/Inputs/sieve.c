#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int limit = 500;

int main(void) {
  assert(limit > 2);
  bool composite[limit];
  memset(composite, 0, sizeof composite);
  int count = 0;
  for (int n = 2; n < limit; n++) {
    if (__builtin_expect(composite[n], 1))
      continue;
    count++;
    for (int multiple = 2 * n; multiple < limit; multiple += n)
      composite[multiple] = true;
  }
  printf("%d\n", count);
}
