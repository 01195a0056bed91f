#include "core/geometry/volume.h"

#include "core/geometry/occupancy.h"

namespace whittle {

SdfVolume resample_volume(const SdfVolume& volume, const GridTransform& source_grid, const GridTransform& target_grid) {
  SdfVolume result(kFarOutside);
  const Eigen::AlignedBox3f occupied_bounds = OccupancyBitmap(volume).compute_bounds();
  if (occupied_bounds.isEmpty()) return result;
  const Eigen::Affine3f source_from_target =
      (source_grid.voxel_from_world() * target_grid.world_from_voxel()).cast<float>();
  for_each_voxel(get_padded_voxel_bounds(occupied_bounds.transformed(source_from_target.inverse()), kTruncation),
                 [&](const Eigen::Vector3i& voxel) {
                   result(voxel) = encode_distance(sample_sdf(volume, source_from_target * voxel.cast<float>()));
                 });
  return result;
}

HalfResolutionVolume resample_volume(const HalfResolutionVolume& volume, const GridTransform& source_grid,
                                     const GridTransform& target_grid) {
  HalfResolutionVolume result;
  const Eigen::Affine3f source_from_target =
      (source_grid.voxel_from_world() * target_grid.world_from_voxel()).cast<float>();
  for_each_voxel(make_index_box(HalfResolutionVolume::kSize), [&](const Eigen::Vector3i& cell) {
    result(cell) =
        static_cast<std::int8_t>(kFullScale * sample_fraction(volume, source_from_target * get_half_cell_center(cell)));
  });
  return result;
}

SdfVolume subtract_volume(const SdfVolume& volume, const SdfVolume& subtrahend) {
  SdfVolume difference;
  // NOLINTNEXTLINE(modernize-use-ranges): the range overload tests the ends of both ranges, and is not vectorized.
  std::transform(volume.cells.begin(), volume.cells.end(), subtrahend.cells.begin(), difference.cells.begin(),
                 [](std::int8_t code, std::int8_t subtrahend_code) {
                   return std::max(code, static_cast<std::int8_t>(
                                             ~subtrahend_code));  // The complement of a code is the negated distance.
                 });
  return difference;
}

Eigen::AlignedBox3i get_padded_voxel_bounds(const Eigen::AlignedBox3f& box, float padding) {
  return {(box.min().array() - padding).ceil().max(1.0F).min(kGridSize - 1.0F).cast<int>().matrix(),
          (box.max().array() + padding).floor().min(kGridSize - 2.0F).max(0.0F).cast<int>().matrix()};
}

}  // namespace whittle
