#include "core/observation/evidence.h"

#include "core/base/parallel.h"
#include "core/observation/depth_frame.h"
#include "core/observation/silhouette_bounds.h"

namespace whittle {
namespace {

constexpr float kFreeSpaceRampVoxels = 3;  // Distance over which `free_space` rises from 0 to 1, for subvoxel accuracy.
constexpr float kHalfConfidence = 0.5F;

std::int8_t encode_signed_fraction(float fraction) {
  return static_cast<std::int8_t>(kFullScale * std::clamp(fraction, -1.0F, 1.0F));
}

// Calls `visit(cell_index, trilinear_weight, offset_voxels)` for the eight cells that surround `point`.
template <typename Visitor>
void for_each_surrounding_cell(const Eigen::Vector3f& point, const Visitor& visit) {
  const Eigen::Vector3i min_cell = ((point.array() - 0.5F) / 2).cast<int>();
  for_each_voxel({min_cell, min_cell + Eigen::Vector3i::Ones()}, [&](const Eigen::Vector3i& cell) {
    const Eigen::Vector3f offset = get_half_cell_center(cell) - point;
    visit(HalfResolutionVolume::to_index(cell.x(), cell.y(), cell.z()), (1 - offset.array().abs() / 2).prod(), offset);
  });
}

// Calls `visit(cell)` for each cell of a `HalfResolutionVolume`.
template <typename Visitor>
void parallel_for_each_cell(const Visitor& visit) {
  constexpr int kMaxIndex = HalfResolutionVolume::kSize - 1;
  parallel_for(HalfResolutionVolume::kSize, 1, [&](std::size_t z, std::size_t /*end*/) {
    for_each_voxel(
        {Eigen::Vector3i(0, 0, static_cast<int>(z)), Eigen::Vector3i(kMaxIndex, kMaxIndex, static_cast<int>(z))},
        visit);
  });
}

void add_surface_evidence(const PointCloud& cloud, const GridTransform& grid, EvidenceVolumes& evidence) {
  const Eigen::Affine3d voxel_from_world = grid.voxel_from_world();
  std::vector<float> weights(evidence.surface_density.cells.size());
  std::vector<float> weighted_distances(weights.size());
  for (std::size_t i = 0; i < cloud.points.size(); ++i) {
    const Eigen::Vector3f point = (voxel_from_world * cloud.points[i]).cast<float>();
    if (!get_grid_interior(1).contains(point)) continue;
    evidence.points.push_back(point);
    Eigen::Vector3f normal = Eigen::Vector3f::Zero();
    if (!cloud.normals.empty()) normal = (grid.axes.transpose() * cloud.normals[i]).cast<float>();
    for_each_surrounding_cell(point, [&](int cell_index, float weight, const Eigen::Vector3f& offset) {
      weights[cell_index] += weight;
      weighted_distances[cell_index] += weight * normal.dot(offset);
    });
  }
  for (std::size_t cell_index = 0; cell_index < weights.size(); ++cell_index) {
    if (weights[cell_index] <= 0) continue;
    evidence.surface_density.cells[cell_index] =
        encode_signed_fraction(weights[cell_index] / (weights[cell_index] + 1));
    evidence.free_space.cells[cell_index] =
        encode_signed_fraction(1.5F * weighted_distances[cell_index] / weights[cell_index] / kFreeSpaceRampVoxels);
  }
}

// `missing_depth_value` is the result for a background pixel that has no depth.
float compute_free_space(const DepthFrame& frame, const std::optional<ProjectedPoint>& projection, double voxel_m,
                         float missing_depth_value) {
  if (!projection) return 0;
  const PixelLabel label = frame.labels(projection->pixel.x(), projection->pixel.y());
  const float depth = frame.depth_m(projection->pixel.x(), projection->pixel.y());
  if (depth <= 0) return label == PixelLabel::kBackground ? missing_depth_value : 0;
  const auto signed_distance = static_cast<float>((depth - projection->depth_m) / voxel_m) / kFreeSpaceRampVoxels;
  return label == PixelLabel::kObject ? signed_distance : std::max(signed_distance, 0.0F);
}

// Space that any frame observed as free is free, even if it is occluded in the other frames.
void add_depth_frame_evidence(const Observation& observation, const GridTransform& grid, EvidenceVolumes& evidence) {
  std::vector<std::pair<const DepthFrame*, Projector>> frames;
  if (observation.frame) frames.emplace_back(&*observation.frame, *observation.frame);
  for (const DepthFrame& auxiliary_frame : observation.auxiliary_frames)
    frames.emplace_back(&auxiliary_frame, auxiliary_frame);
  // Outside a user's mask, missing depth is probably distant background. In a room scan, it is equally likely to be a
  // dark or specular part of the object.
  const float missing_depth_value = observation.is_in_room ? 0 : kHalfConfidence;
  const Eigen::Affine3d world_from_voxel = grid.world_from_voxel();
  parallel_for_each_cell([&](const Eigen::Vector3i& cell) {
    // Poses are imprecise, so a frame must not mark scanned surface as free space.
    if (observation.is_in_room && evidence.surface_density(cell) > 0 && !observation.surface.normals.empty()) return;
    const Eigen::Vector3d world_point = world_from_voxel * get_half_cell_center(cell).cast<double>();
    std::int8_t free_space = 0;
    for (const auto& [frame, project] : frames) {
      const std::int8_t frame_free_space =
          encode_signed_fraction(compute_free_space(*frame, project(world_point), grid.voxel_m, missing_depth_value));
      if (frame_free_space != 0 && (free_space == 0 || frame_free_space > free_space)) free_space = frame_free_space;
    }
    evidence.free_space(cell) = free_space;
  });
}

// Inside the silhouette, the occupancy probability is the fraction of the candidate boxes that contain the cell.
void add_silhouette_evidence(const Observation& observation, const GridTransform& grid, EvidenceVolumes& evidence) {
  const DepthFrame& frame = observation.frame.value();
  const Projector project(frame);
  const Points candidate_boxes = sample_candidate_boxes(observation);
  const Eigen::Affine3d world_from_voxel = grid.world_from_voxel();
  for_each_voxel(make_index_box(HalfResolutionVolume::kSize), [&](const Eigen::Vector3i& cell) {
    const Eigen::Vector3d world_point = world_from_voxel * get_half_cell_center(cell).cast<double>();
    const std::optional<ProjectedPoint> projection = project(world_point);
    float free_space = 1;
    if (!projection || frame.labels(projection->pixel.x(), projection->pixel.y()) == PixelLabel::kObject) {
      const Eigen::Array3d offset =
          (observation.grid.axes.transpose() * (world_point - observation.grid.center)).cwiseAbs();
      const double box_fraction = compute_fraction_if(
          candidate_boxes, [&](const Eigen::Vector3d& half_extents) { return (offset < half_extents.array()).all(); });
      free_space -= static_cast<float>(box_fraction) * (projection ? 2.0F : 1.0F);
    }
    evidence.free_space(cell) = encode_signed_fraction(free_space);
  });
}

// Returns the fraction of each 3x3 neighborhood that has `label`, which locates the silhouette with subpixel accuracy.
Image<float> compute_label_coverage(const Image<PixelLabel>& labels, PixelLabel label) {
  Image<float> coverage(labels.width, labels.height);
  for (int y = 0; y < labels.height; ++y) {
    for (int x = 0; x < labels.width; ++x) {
      for (int i = 0; i < 9; ++i) {
        if (labels.get_pixel_or(x + (i % 3) - 1, y + (i / 3) - 1, labels(x, y)) == label) coverage(x, y) += 1.0F / 9;
      }
    }
  }
  return coverage;
}

// The silhouette is reliable, but predicted depth is not, so it has a wider ramp and a lower maximum confidence.
void add_sketch_evidence(const Observation& observation, const GridTransform& grid, EvidenceVolumes& evidence) {
  constexpr float kSketchRampVoxels = 10;
  const DepthFrame& sketch = observation.sketch.value();
  const Image<float> object_coverage = compute_label_coverage(sketch.labels, PixelLabel::kObject);
  const Image<float> background_coverage = compute_label_coverage(sketch.labels, PixelLabel::kBackground);
  const Projector project_to_photo(observation.frame.value());
  const Eigen::Affine3d world_from_voxel = grid.world_from_voxel();
  const Eigen::Isometry3d camera_from_world = sketch.world_from_camera.inverse();
  const auto sample_free_space = [&](const Eigen::Vector3d& world_point) {
    if (!project_to_photo(world_point)) return 0.0F;
    const Eigen::Vector3d point = camera_from_world * world_point;
    const Eigen::Vector2f pixel = sketch.intrinsics.project(point).cast<float>();
    const float object_weight = sample_bilinear(object_coverage, pixel.x(), pixel.y(), 0);
    const float background_weight = sample_bilinear(background_coverage, pixel.x(), pixel.y(), 1);
    if (object_weight == 0) return background_weight;
    const auto signed_distance =
        static_cast<float>((sample_bilinear(sketch.depth_m, pixel.x(), pixel.y(), 0) - point.z()) / grid.voxel_m);
    return background_weight +
           (object_weight * std::clamp(signed_distance / kSketchRampVoxels, -1.0F, kHalfConfidence));
  };
  parallel_for_each_cell([&](const Eigen::Vector3i& cell) {
    evidence.free_space(cell) =
        encode_signed_fraction(sample_free_space(world_from_voxel * get_half_cell_center(cell).cast<double>()));
  });
}

void add_floor_evidence(const Plane& floor, const GridTransform& grid, EvidenceVolumes& evidence) {
  const Eigen::Vector3f up = (grid.axes.transpose() * floor.normal()).cast<float>();
  const auto corner_height =
      static_cast<float>(floor.signedDistance(grid.world_from_voxel().translation()) / grid.voxel_m);
  for_each_voxel(make_index_box(HalfResolutionVolume::kSize), [&](const Eigen::Vector3i& cell) {
    const float height = corner_height + up.dot(get_half_cell_center(cell));
    if (height < 0) evidence.free_space(cell) = encode_signed_fraction(-height / kFreeSpaceRampVoxels);
  });
}

}  // namespace

EvidenceVolumes compute_evidence_volumes(const Observation& observation, const GridTransform& grid) {
  EvidenceVolumes evidence{
      .points = {}, .surface_density = HalfResolutionVolume(), .free_space = HalfResolutionVolume()};
  add_surface_evidence(observation.surface, grid, evidence);
  if (observation.modality() == Modality::kPhoto) {
    add_sketch_evidence(observation, grid, evidence);
  } else if (observation.frame) {
    (observation.modality() == Modality::kSilhouette ? add_silhouette_evidence : add_depth_frame_evidence)(
        observation, grid, evidence);
  }
  if (observation.floor) add_floor_evidence(*observation.floor, grid, evidence);
  return evidence;
}

}  // namespace whittle
