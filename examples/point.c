/* Without optimization, clang keeps the struct and both arguments on the stack. */

struct Point { int x, y; };

int area(int x, int y) {
  struct Point corner = {x, y};
  return corner.x * corner.y;
}
