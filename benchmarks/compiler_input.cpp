// A few lines that instantiate much of the standard library, for a large file of real compiler output.
#include <algorithm>
#include <deque>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

using Count = std::pair<std::string, int>;

std::vector<Count> ranking(const std::string &text) {
  std::map<std::string, int> counts;
  std::istringstream words(text);
  for (std::string word; words >> word;) ++counts[word];
  std::vector<Count> ranked(counts.begin(), counts.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](auto &a, auto &b) { return a.second > b.second; });
  return ranked;
}

std::unordered_map<int, int> distances(const std::vector<std::vector<int>> &edges, int start) {
  std::unordered_map<int, int> found{{start, 0}};
  for (std::deque<int> queue{start}; !queue.empty(); queue.pop_front())
    for (int next : edges[queue.front()])
      if (found.emplace(next, found[queue.front()] + 1).second) queue.push_back(next);
  return found;
}
