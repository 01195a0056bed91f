#pragma once

#include <optional>

#include "core/finishing/detail/segmentation.h"

namespace whittle::finishing {

/// Assigns the undersides of the feet, or the flat base, to one plane: the `floor` if they are near it, and otherwise
/// a horizontal plane at their median height. A single rounded contact is left as it is.
void level_feet(const Surface& surface, const Points& normals, const std::optional<Plane>& floor,
                Segmentation& segmentation);

}  // namespace whittle::finishing
