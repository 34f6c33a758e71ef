#include <cstdio>

struct Guard {
  int level;
  ~Guard() { std::printf("leaving %d\n", level); }
};
struct TooDeep { int level; };

int descend(int level) {
  Guard guard{level};
  if (level == 2)
    throw TooDeep{level};
  return descend(level + 1) + 1;
}

int main() {
  try {
    std::printf("%d\n", descend(0));
  } catch (int) {
    std::puts("a number");
  } catch (const TooDeep &error) {
    std::printf("caught at %d\n", error.level);
  }
}
