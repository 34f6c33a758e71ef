#include <cstdio>

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Named {
  virtual const char *name() const { return "shape"; }
};
struct Square final : Shape, Named {
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
  const char *name() const override { return "square"; }

private:
  double side;
};

__attribute__((noinline)) void describe(const Shape &shape) {
  const auto *named = dynamic_cast<const Named *>(&shape);
  std::printf("%s %g\n", named ? named->name() : "?", shape.area());
}

int main() {
  Shape *shape = new Square(1.5);
  describe(*shape);
  delete shape;
}
