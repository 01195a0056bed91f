#pragma once

#include "core/datasets/dataset_source.h"

namespace whittle {

/// Returns a multi-line summary of the dataset and its items, or the image, point cloud or mesh, at `source.path`.
/// Throws `InputError` if it cannot be read.
[[nodiscard]] std::string summarize_source(const DatasetSource& source);

}  // namespace whittle
