#include <stdio.h>
#include <string.h>

enum kind { NUMBER, WORD, SPACE, OTHER };
char text[] = "let x1 = 42 + y; \"quoted\"\t\\";

static enum kind kind_of(char c) {
  switch (c) {
  case '0' ... '9': return NUMBER;
  case 'e': case 'l': case 't': case 'x': case 'y': return WORD;
  case ' ': case '\t': return SPACE;
  default: return OTHER;
  }
}

int main(void) {
  static const char *const names[] = {"number", "word", "space", "other"};
  int counts[4] = {0};
  for (size_t i = 0; i < strlen(text); i++)
    counts[kind_of(text[i])]++;
  for (int kind = 0; kind < 4; kind++)
    printf("%s: %d\n", names[kind], counts[kind]);
}
