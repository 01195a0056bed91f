#pragma once

#include <functional>

#include "models/layers.h"

namespace whittle {

/// Runs `task` without intra-op threads and, on a GPU, on a separate stream, so that training steps do not block it.
void run_on_side_stream(at::Device device, const std::function<void()>& task);

/// Blocks until this thread's stream on `device` is idle, after which other streams may read its results.
void synchronize_stream(at::Device device);

}  // namespace whittle
