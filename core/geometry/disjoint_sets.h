#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace whittle {

/// Union-find over the integers in [0, `element_count`). The root of a set is its smallest element.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t element_count) : parents_(element_count) { std::ranges::iota(parents_, 0); }

  int find_root(int element) {
    while (parents_[element] != element) element = parents_[element] = parents_[parents_[element]];
    return element;
  }
  void merge_sets(int a, int b) {
    a = find_root(a);
    b = find_root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }
  /// Returns the zero-based set index of each element. Sets are ordered by their smallest element.
  std::vector<int> compute_labels() {
    std::vector<int> set_labels(parents_.size());
    int set_count = 0;
    for (int i = 0; i < std::ssize(set_labels); ++i)
      set_labels[i] = find_root(i) == i ? set_count++ : set_labels[find_root(i)];
    return set_labels;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace whittle
