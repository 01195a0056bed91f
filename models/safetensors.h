#pragma once

#include <filesystem>
#include <functional>

#include "models/layers.h"

// A safetensors reader and writer. The format is too small to justify a dependency, and the reader is fuzzed.

namespace whittle {

/// Reads half- and single-precision tensors into CPU memory. Throws `InputError` if `path` is truncated or invalid.
[[nodiscard]] NamedTensors read_safetensors(const std::filesystem::path& path);

/// Calls `on_tensor` for each tensor of `path` whose name satisfies `should_read`. Throws as `read_safetensors` does.
void for_each_tensor(const std::filesystem::path& path, const std::function<bool(const std::string&)>& should_read,
                     const std::function<void(const std::string&, const Tensor&)>& on_tensor);

/// `type` is `at::kHalf` or `at::kFloat`.
void write_safetensors(const NamedTensors& tensors, at::ScalarType type, const std::filesystem::path& path);

}  // namespace whittle
