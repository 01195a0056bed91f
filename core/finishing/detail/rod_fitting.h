#pragma once

#include "core/finishing/detail/measurements.h"
#include "core/finishing/detail/rod_detection.h"

namespace whittle::finishing {

/// Gives each of `rods` a straight axis and an even section, either circular or rectangular, by moving the vertices of
/// `surface` and replacing the face `normals`. Sets `is_on_round_rod` for the vertices of the circular ones.
///
/// A rod is left as it is if its measured `points` contradict both sections.
void straighten_rods(std::vector<Rod> rods, const Points& points, const MeasurementFit& fit, Surface& surface,
                     Points& normals, std::vector<bool>& is_on_round_rod);

}  // namespace whittle::finishing
