#include <stdarg.h>
#include <stdio.h>

double total(const char *kinds, ...) {
  va_list rest, again;
  va_start(rest, kinds);
  va_copy(again, rest);
  double sum = va_arg(again, int);
  for (; *kinds; kinds++)
    sum += *kinds == 'i' ? va_arg(rest, int) : va_arg(rest, double);
  va_end(again);
  va_end(rest);
  return sum;
}

int main(void) { printf("%.2f\n", total("idid", 1, 2.5, -3, 0.25)); }
