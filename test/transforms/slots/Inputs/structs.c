int printf(const char *, ...);

struct Pair { long older, newer; };
struct Walk { char started; struct Pair at; int steps; };

long fibonacci(int n) {
  struct Pair now = {0, 0}, next;
  now.newer = 1;
  while (n--) {
    next.older = now.newer;
    next.newer = now.older + now.newer;
    now = next;
  }
  return now.older;
}

int exponent(float x) {
  union { float real; unsigned bits; } both;
  both.real = x;
  return both.bits >> 23;
}

/* The jump into the loop makes its control flow irreducible. */
int collatz(long n) {
  struct Walk walk = {0};
  walk.at.newer = n;
  if (n & 1) goto odd;
  while (walk.at.newer != 1) {
    if (walk.at.newer & 1) {
    odd:
      walk.at.newer = 3 * walk.at.newer + 1;
    } else {
      walk.at.newer /= 2;
    }
    walk.steps++;
  }
  return walk.steps;
}

int histogram(int n) {
  int counts[3] = {0};
  for (int i = 0; i < n; i++) counts[i % 3]++;
  return counts[0];
}

int main(void) {
  printf("fibonacci %ld\nexponent %d\n", fibonacci(20), exponent(8.0f));
  printf("collatz %d\nhistogram %d\n", collatz(27), histogram(10));
  return 0;
}
