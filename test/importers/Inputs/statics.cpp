extern "C" int printf(const char *, ...);

struct Counter {
  int value;
  explicit Counter(int start) : value(start) { printf("from %d\n", start); }
};

Counter global(100);
inline int shared = 5;

inline int next() {
  static Counter local(global.value + shared);
  return local.value++;
}

int main() {
  next();
  printf("%d\n", next());
}
