#pragma once

#include "core/annotation/snapshot.h"
#include "core/project/object_info.h"

namespace whittle {

/// Renders the mesh of `snapshot` from 30 degrees of azimuth off its front and 20 degrees of elevation.
[[nodiscard]] Thumbnail render_thumbnail(const Snapshot& snapshot);

}  // namespace whittle
