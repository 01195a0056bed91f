#pragma once

#include <format>
#include <fstream>
#include <string>

namespace whittle {

/// Returns the peak resident set size of this process, such as "120 MB", or "unknown" if the system does not report it.
[[nodiscard]] inline std::string format_peak_memory() {
  std::ifstream status_file("/proc/self/status");
  for (std::string line; std::getline(status_file, line);) {
    if (line.starts_with("VmHWM:")) return std::format("{} MB", std::stol(line.substr(6)) / 1000);
  }
  return "unknown";
}

}  // namespace whittle
