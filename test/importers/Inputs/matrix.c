#include <stdio.h>

enum { N = 24 };
float a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void multiply(int n, float *restrict out, const float *restrict x, const float *restrict y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
#pragma clang loop unroll_count(2)
      for (int j = 0; j < n; j++)
        out[i * n + j] += x[i * n + k] * y[k * n + j];
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 7, b[i % N][i / N] = i % 5 - 2;
  multiply(N, *c, *a, *b);
  printf("%g %g\n", c[3][4], c[N - 1][N - 2]);
}
