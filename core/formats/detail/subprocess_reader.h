#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "core/base/errors.h"

namespace whittle {

/// A type-erased reference to a vector of trivially copyable values, for transfer between processes.
struct SharedBuffer {
  template <typename Values>
  explicit SharedBuffer(Values& values)
      : get_bytes([&values] { return std::as_writable_bytes(std::span(values)); }),
        resize([&values](std::size_t byte_count) { values.resize(byte_count / sizeof values.front()); }) {}

  std::function<std::span<std::byte>()> get_bytes;
  std::function<void(std::size_t byte_count)> resize;
};

struct SubprocessReader {
  /// Runs in a forked subprocess where the platform supports that, which isolates a library that crashes or hangs on a
  /// file. It must not acquire a lock that another thread may hold.
  std::function<void(const std::filesystem::path&)> read;
  std::vector<SharedBuffer> results;  ///< The only outputs of `read` that are copied to the parent process.
  /// Either `on_result` or `on_error` is called for each file, in order and in the parent process.
  std::function<void(std::size_t file_index)> on_result = [](std::size_t /*index*/) {};
  std::function<void(const InputError&)> on_error = [](const InputError& error) { throw error; };
};

/// Runs `reader` on each of `paths`. A fork takes about 30 ms, so one subprocess reads all files unless it crashes.
void read_in_subprocess(std::span<const std::filesystem::path> paths, const SubprocessReader& reader);

}  // namespace whittle
