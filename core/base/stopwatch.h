#pragma once

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace whittle {

template <typename Function>
[[nodiscard]] double measure_milliseconds(const Function& function) {
  const auto start_time = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_time).count();
}

/// Collects durations by stage name.
class StageTimer {
 public:
  template <typename Function>
  auto measure_stage(const std::string& stage_name, const Function& function) {
    const ScopedTimer timer{.durations_ms = durations_ms_[stage_name]};
    return function();
  }

  void add_duration(const std::string& stage_name, double duration_ms) {
    durations_ms_[stage_name].push_back(duration_ms);
  }

  void write_table(std::ostream& stream) {
    stream << std::fixed << std::setprecision(1) << "  median ms   worst ms\n";
    for (auto& [stage_name, durations_ms] : durations_ms_) {
      std::ranges::sort(durations_ms);
      stream << std::setw(11) << durations_ms[durations_ms.size() / 2] << std::setw(11) << durations_ms.back() << "  "
             << stage_name << '\n';
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct ScopedTimer {
    std::vector<double>& durations_ms;
    Clock::time_point start_time = Clock::now();
    ~ScopedTimer() {
      durations_ms.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start_time).count());
    }
  };

  std::map<std::string, std::vector<double>> durations_ms_;
};

}  // namespace whittle
