#pragma once

#include "core/geometry/marching_cubes.h"
#include "core/observation/observation.h"

namespace whittle {

/// An observation voxelized in one grid: the common representation of all input types.
struct EvidenceVolumes {
  VoxelPoints points;                    ///< The observed surface points that lie in the grid.
  HalfResolutionVolume surface_density;  ///< Density of the observed points, in [0, `kFullScale`].
  /// `kFullScale` for observed free space, `-kFullScale` behind the object's surface, and zero where unobserved, such
  /// as behind occluders and outside the image.
  HalfResolutionVolume free_space;
};

[[nodiscard]] EvidenceVolumes compute_evidence_volumes(const Observation& observation, const GridTransform& grid);

}  // namespace whittle
