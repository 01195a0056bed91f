#pragma once

#include <iosfwd>

#include "core/io/session.h"

namespace whittle {

struct InputSize {
  int frame_width;  ///< The frame and the photo both have a 4:3 aspect ratio.
  int photo_width;
  int point_count;  ///< Of an object's point cloud. A room has five times as many.
};

inline constexpr InputSize kSmallInputs{.frame_width = 320, .photo_width = 640, .point_count = 10'000};
inline constexpr InputSize kLargeInputs{.frame_width = 1920, .photo_width = 4000, .point_count = 1'000'000};

/// Generates input files of `size`, performs one request of each kind on them, and writes a table of the timings and
/// the peak memory to `output`. Photo requests are skipped unless the store in `photo_models` already has their models.
void benchmark_session(const std::shared_ptr<const ShapePredictor>& predictor, const PhotoKit& photo_models,
                       const InputSize& size, std::ostream& output);

}  // namespace whittle
