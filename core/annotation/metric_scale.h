#pragma once

// A single photo has an ambiguous scale. One known dimension of the object resolves it.

#include "core/annotation/snapshot.h"

namespace whittle {

/// A dimension of the object's bounding box, oriented toward the camera.
enum class Side : std::uint8_t { kHeight, kWidth, kLength };
inline constexpr std::array kSideNames{"height", "width", "length"};

struct Measure {
  Side side = Side::kHeight;
  double length_m = 1;
};

/// Returns the length of `side` of the snapshot's mesh in meters, or zero if the mesh is empty.
[[nodiscard]] double compute_side_length(const Snapshot& snapshot, Side side);

/// Returns `snapshot` with its shape, strokes and drags scaled about the camera so that it has the size in `measure`.
/// Throws `InputError` unless `snapshot` is non-empty and from a single photo, and the length is from 1 mm to 1 km.
[[nodiscard]] Snapshot scale_to_dimension(Snapshot snapshot, const Measure& measure);

}  // namespace whittle
