#include "core/base/parallel.h"

#include <algorithm>

namespace whittle {

void parallel_for(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& process_range) {
#pragma omp parallel for schedule(dynamic) if (count > grain) default(none) shared(count, grain, process_range)
  for (std::size_t begin = 0; begin < count; begin += grain) process_range(begin, std::min(begin + grain, count));
}

}  // namespace whittle
