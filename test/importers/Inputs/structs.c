#include <stdio.h>
#include <string.h>

struct pair { float x, y; };
struct box { struct pair corners[4]; char label[20]; };

__attribute__((noinline)) struct pair middle(struct pair a, struct pair b) { return (struct pair){(a.x + b.x) / 2, (a.y + b.y) / 2}; }

__attribute__((noinline)) struct box shrunk(struct box box) {
  struct box result = box;
  for (int i = 0; i < 4; i++)
    result.corners[i] = middle(box.corners[i], box.corners[(i + 1) % 4]);
  memmove(result.label + 1, result.label, 5);
  return result;
}

int main(void) {
  struct box box = shrunk((struct box){{{0, 0}, {4, 0}, {4, 2}, {0, 2}}, "plain"});
  printf("%g %g %s\n", box.corners[1].x, box.corners[1].y, box.label);
}
