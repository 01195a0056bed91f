#pragma once

#include <filesystem>
#include <format>
#include <random>
#include <string>

namespace whittle {

/// Creates a unique directory, and removes it recursively on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    // The name contains a space to expose code that mishandles spaces in paths.
    while (!std::filesystem::create_directory(directory_ = std::filesystem::temp_directory_path() /
                                                           std::format("whittle {}", std::random_device()()))) {
    }
  }
  ~TemporaryDirectory() {
    std::error_code ignored_error;
    std::filesystem::remove_all(directory_, ignored_error);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return directory_ / name; }

 private:
  std::filesystem::path directory_;
};

}  // namespace whittle
