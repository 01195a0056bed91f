#pragma once

#include <cstddef>
#include <functional>

namespace whittle {

/// Splits [0, `count`) into ranges of at most `grain` indices and calls `process_range(begin, end)` for each, on the
/// OpenMP threads that the networks also use. `process_range` must not throw.
void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& process_range);

/// Calls `visit(index)` in parallel for each index in [0, `count`). Tuned for calls of a few nanoseconds each.
template <typename Visitor>
void for_each_index(std::size_t count, const Visitor& visit) {
  parallel_for(count, 2048, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) visit(index);
  });
}

}  // namespace whittle
