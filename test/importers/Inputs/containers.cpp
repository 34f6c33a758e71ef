#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
  std::vector<int> squares;
  for (int n = 9; n > 0; n--)
    squares.push_back(n * n % 17);
  std::reverse(squares.begin(), squares.end());
  std::printf("%zu %d %d\n", squares.size(), squares.front(), *std::max_element(squares.begin(), squares.end()));
}
