#include <complex.h>
#include <math.h>
#include <stdio.h>

volatile double input = 2.75;

int main(void) {
  double x = input;
  long double precise = x / 3.0L + 1e-19L;
  double complex z = (x + 2 * I) + conj(x * I);
  printf("%.6f %.6f %.6f %.6f\n", sqrt(x), floor(x), fabs(-x), fmax(x, 3));
  printf("%.18Lf %g %g\n", precise, creal(z), cimag(z));
  printf("%d %d %ld %f\n", isnan(x), isinf(x / 0.0) != 0, lround(x), copysignf(0.1f, -x));
}
