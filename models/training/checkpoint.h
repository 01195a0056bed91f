#pragma once

#include <filesystem>
#include <optional>

#include "models/layers.h"

namespace whittle {

struct Checkpoint {
  int step = 0;
  NamedTensors state;
};

/// Writes `checkpoint` to a subdirectory of `run_directory`, in shards of less than 15 MB. Older checkpoints are
/// deleted only after the write has completed.
void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& run_directory);

/// Returns the latest complete checkpoint in `run_directory`, if any.
[[nodiscard]] std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& run_directory);

}  // namespace whittle
