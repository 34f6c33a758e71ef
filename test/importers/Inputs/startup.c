#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;
__attribute__((section("tuning"), aligned(32), used)) int depth = 4;
__attribute__((weak, visibility("hidden"))) int step = 2;

__attribute__((constructor)) static void before(void) { puts("before"); }
__attribute__((destructor)) static void after(void) { puts("after"); }

static _Noreturn void descend(int level) {
  if (level >= depth)
    longjmp(escape, level);
  descend(level + step);
}

int main(void) {
  __asm__ volatile("" : "+r"(step), "+m"(depth) : : "memory");
  int level = setjmp(escape);
  if (!level)
    descend(1);
  printf("%d\n", level);
}
