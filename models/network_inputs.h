#pragma once

// Builds the network inputs as channels-last arrays. Training and inference share this code.

#include "core/annotation/shape_state.h"

namespace whittle {

/// The networks operate on a lattice whose cells are 4x4x4 voxels.
inline constexpr int kVoxelsPerCellSide = 4;
inline constexpr int kLatticeSize = kGridSize / kVoxelsPerCellSide;
inline constexpr int kLatticeCellCount = kLatticeSize * kLatticeSize * kLatticeSize;
inline constexpr int kVolumeChannelCount = 96;

inline constexpr int kSphericalMapSize = 64;
inline constexpr int kSphereChannelCount = 3;

inline constexpr int kViewImageSize = 128;
inline constexpr int kViewImageChannelCount = 5;
/// The view image is wider than the grid, so that it contains the grid in oblique views.
inline constexpr float kViewVoxelsPerPixel = 1.125F;

/// Returns the center of the lattice cell `cell`, in voxels.
[[nodiscard]] inline Eigen::Vector3f compute_lattice_cell_center(const Eigen::Vector3i& cell) {
  return kVoxelsPerCellSide * cell.cast<float>().array() + (kVoxelsPerCellSide - 1) / 2.0F;
}

/// Returns, per lattice cell: eight half-resolution values each of the evidence, the current shape and the accumulated
/// strokes; their reflections along x and y, since most objects are symmetric; the cell position; and the evidence
/// type. The values are quantized so that the largest code represents 1.
[[nodiscard]] std::vector<std::int8_t> make_volume_input(const ShapeState& state);

/// Returns GenRe's spherical map of `points`: per direction from the grid center, the radius of the outermost point as
/// a fraction of half the grid size, or zero. Rows run from +z to -z, and columns from +x toward +y.
[[nodiscard]] Image<float> compute_spherical_map(const VoxelPoints& points);

/// Returns three channels per pixel: the spherical map of the observed surface, its validity mask, and the latitude.
[[nodiscard]] std::vector<float> make_sphere_input(const ShapeState& state);

/// The back-projection table: each lattice cell's pixel index in a spherical map, and its distance from the grid
/// center.
struct SphereLookup {
  std::vector<std::int64_t> pixel_indices;
  std::vector<float> radii;
};
[[nodiscard]] SphereLookup make_sphere_lookup();

/// The last scribble rendered from its view, and the index tables that resample features between that view and the
/// grid. In each table, the index one past the end means out of bounds.
struct ViewInput {
  std::vector<float> image;            ///< Channels: silhouette, depth, add strokes, erase strokes, observed surface.
  std::vector<int> grid_cell_indices;  ///< One per view cell.
  std::vector<int> view_cell_indices;  ///< One per grid cell.
  std::vector<int> half_cell_pixel_indices;  ///< Eight per grid cell.
};
[[nodiscard]] ViewFrustum make_scribble_frustum(const ShapeState& state);
[[nodiscard]] ViewInput make_view_input(const ShapeState& state);

}  // namespace whittle
