extern "C" int printf(const char *, ...);

namespace geometry {
enum class Axis : char { X, Y };

template <typename T, int N> struct Point {
  T at[N];
  static constexpr int size = N;
  T operator[](Axis axis) const { return at[int(axis)]; }
  Point operator+(const Point &other) const {
    Point sum{};
    for (int i = 0; i < N; i++)
      sum.at[i] = at[i] + other.at[i];
    return sum;
  }
};
} // namespace geometry

using namespace geometry;

template <typename... Ts> auto sum(Ts... parts) { return (parts + ...); }

int main() {
  Point<short, 2> p{{1, 2}};
  Point<double, 3> q{{0.5, 1.5, 2.5}};
  printf("%d %g\n", sum(p, p, p)[Axis::Y], sum(q, q)[Axis::X]);
}
