#include "models/network_inputs.h"

#include <array>
#include <cstring>
#include <utility>

#include "core/annotation/constraints/loop_fill.h"
#include "core/base/random.h"

namespace whittle {
namespace {

constexpr int kHalfGridSize = HalfResolutionVolume::kSize;
constexpr float kSphereRadius = kGridSize / 2.0F;

// Returns half-resolution occupancy, which ramps from 0 at two voxels outside the surface to 1 at two voxels inside.
HalfResolutionVolume downsample_to_occupancy(const SdfVolume& volume) {
  HalfResolutionVolume occupancy;
  for (int z = 0; z < kHalfGridSize; ++z) {
    for (int y = 0; y < kHalfGridSize; ++y) {
      std::array<std::int16_t, kGridSize> sums{};
      for (int row = 0; row < 4; ++row) {
        const std::int8_t* codes = &volume(0, (2 * y) + (row % 2), (2 * z) + (row / 2));
        for (int x = 0; x < kGridSize; ++x) {
          sums[x] = static_cast<std::int16_t>(sums[x] + 63 - std::clamp<std::int8_t>(codes[x], -64, 63));
        }
      }
      std::int8_t* output = &occupancy(0, y, z);
      for (std::size_t x = 0; x < kHalfGridSize; ++x)
        output[x] = static_cast<std::int8_t>((sums[2 * x] + sums[(2 * x) + 1]) >> 3);
    }
  }
  return occupancy;
}

HalfResolutionVolume reflect_half_volume(const HalfResolutionVolume& source, int axis, float plane) {
  const int index_sum =
      static_cast<int>(std::lround(plane - 0.5F));  // The sum of a half cell's index and its reflection's.
  const int first_index = std::max(0, index_sum - kHalfGridSize + 1);
  const int last_index = std::min(kHalfGridSize - 1, index_sum);
  HalfResolutionVolume reflected;
  for (int z = 0; z < kHalfGridSize; ++z) {
    for (int y = 0; y < kHalfGridSize; ++y) {
      if (axis == 0)
        std::reverse_copy(&source(first_index, y, z), &source(last_index, y, z) + 1, &reflected(first_index, y, z));
      if (axis == 1 && y >= first_index && y <= last_index)
        std::copy_n(&source(0, index_sum - y, z), kHalfGridSize, &reflected(0, y, z));
    }
  }
  return reflected;
}

std::array<std::int8_t, 8> encode_position_channels(const ShapeState& state, const Eigen::AlignedBox3f& focus_bounds,
                                                    const Eigen::Vector3f& position) {
  const Eigen::Array3f offset = (position - focus_bounds.center()) / kSphereRadius;
  const Eigen::Array3f offset_outside_bounds = (offset.abs() - focus_bounds.sizes().array() / kGridSize) * 4;
  const auto round_count = static_cast<float>(state.scribbles.size());
  const float no_evidence_flag = state.evidence->points.empty() ? 1 : 0;
  Eigen::Array<float, 8, 1> values;
  values << offset.z(), offset.head<2>().abs(), offset_outside_bounds, round_count / (round_count + 2),
      state.observation->modality() == Modality::kPhoto ? -1 : no_evidence_flag;
  std::array<std::int8_t, 8> codes{};
  Eigen::Map<Eigen::Array<std::int8_t, 8, 1>>(codes.data()) =
      (values.max(-1.0F).min(1.0F) * kFullScale / 2).cast<std::int8_t>();
  return codes;
}

int compute_sphere_pixel_index(const Eigen::Vector3f& offset) {
  const double polar = std::atan2(offset.head<2>().norm(), offset.z()) / kPi;
  const double azimuth = (std::atan2(offset.y(), offset.x()) / (2 * kPi)) + 1;
  const int row = std::min(static_cast<int>(polar * kSphericalMapSize), kSphericalMapSize - 1);
  return (row * kSphericalMapSize) + (static_cast<int>(azimuth * kSphericalMapSize) % kSphericalMapSize);
}

int compute_lattice_index(const Eigen::Vector3f& position) {
  if (!(position.minCoeff() > -0.5F && position.maxCoeff() < kGridSize - 0.51F)) return kLatticeCellCount;
  const Eigen::Vector3i cell = round_to_voxel(position) / kVoxelsPerCellSide;
  return VoxelGrid<kLatticeSize>::to_index(cell.x(), cell.y(), cell.z());
}

// Returns 2 under the strokes, 1 inside their closed loops, and 0 elsewhere.
std::vector<float> make_stroke_channel(const Image<float>& stroke_distances) {
  const auto compute_coverage = [](float distance) { return std::clamp(0.5F - distance, 0.0F, 1.0F); };
  const std::optional<Image<float>> loop_distances = find_enclosed_regions(stroke_distances);
  std::vector<float> channel(stroke_distances.pixels.size());
  for (std::size_t i = 0; i < channel.size(); ++i) {
    channel[i] = std::max(2 * compute_coverage(stroke_distances.pixels[i]),
                          loop_distances ? compute_coverage(loop_distances->pixels[i]) : 0);
  }
  return channel;
}

std::vector<float> render_view_image(const ShapeState& state, const ViewFrustum& frustum) {
  const Image<float> depth = splat_depth(extract_surface_points(*state.shape), frustum);
  const Image<float> observed_depth = splat_depth(state.evidence->points, frustum);
  const StrokeDistanceMaps stroke_maps = rasterize_strokes(state.scribbles.back()->strokes, frustum);
  const std::vector<float> add_channel = make_stroke_channel(stroke_maps.add);
  const std::vector<float> erase_channel = make_stroke_channel(stroke_maps.erase);
  std::vector<float> image;
  image.reserve(depth.pixels.size() * kViewImageChannelCount);
  for (std::size_t i = 0; i < depth.pixels.size(); ++i) {
    const bool is_occupied = std::isfinite(depth.pixels[i]);
    image.insert(image.end(),
                 {is_occupied ? 1.0F : 0.0F, is_occupied ? (depth.pixels[i] - kGridCenter) / 32 : 0.0F, add_channel[i],
                  erase_channel[i], std::isfinite(observed_depth.pixels[i]) ? 1.0F : 0.0F});
  }
  return image;
}

}  // namespace

std::vector<std::int8_t> make_volume_input(const ShapeState& state) {
  const EvidenceVolumes& evidence = *state.evidence;
  const Eigen::AlignedBox3f focus_bounds = compute_focus_bounds(state);
  const HalfResolutionVolume shape = downsample_to_occupancy(*state.shape);
  const HalfResolutionVolume erased = downsample_to_occupancy(*state.constraints.erased_sdf);
  HalfResolutionVolume free_space;
  // NOLINTNEXTLINE(modernize-use-ranges): the ranges overload tests the end of both ranges, and is not vectorized.
  std::transform(evidence.free_space.cells.begin(), evidence.free_space.cells.end(), erased.cells.begin(),
                 free_space.cells.begin(), [](std::int8_t free_value, std::int8_t erased_value) {
                   return static_cast<float>(erased_value) > kFullScale / 2 ? erased_value : free_value;
                 });
  std::vector<HalfResolutionVolume> reflections;
  for (const int axis : {0, 1}) {
    for (const HalfResolutionVolume* source : {&evidence.surface_density, &std::as_const(free_space), &shape}) {
      reflections.push_back(reflect_half_volume(*source, axis, focus_bounds.center()[axis]));
    }
  }
  std::vector sources{&evidence.surface_density, &evidence.free_space, &shape, &erased,
                      state.constraints.add_stroke_count.get()};
  for (const HalfResolutionVolume& reflection : reflections) sources.push_back(&reflection);

  std::vector<std::int8_t> input(static_cast<std::size_t>(kLatticeCellCount) * kVolumeChannelCount);
  std::int8_t* output = input.data();
  for_each_voxel(make_index_box(kLatticeSize), [&](const Eigen::Vector3i& cell) {
    for (const HalfResolutionVolume* source : sources) {
      const std::int8_t* corner = &(*source)(2 * cell);
      for (const int row_offset :
           {0, kHalfGridSize, kHalfGridSize * kHalfGridSize, (kHalfGridSize + 1) * kHalfGridSize}) {
        std::memcpy(output, corner + row_offset, 2);
        output += 2;
      }
    }
    output =
        std::ranges::copy(encode_position_channels(state, focus_bounds, compute_lattice_cell_center(cell)), output).out;
  });
  return input;
}

Image<float> compute_spherical_map(const VoxelPoints& points) {
  Image<float> map(kSphericalMapSize, kSphericalMapSize);
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3f offset = point.array() - kGridCenter;
    float& radius = map.pixels[compute_sphere_pixel_index(offset)];
    radius = std::max(radius, offset.norm() / kSphereRadius);
  }
  return map;
}

std::vector<float> make_sphere_input(const ShapeState& state) {
  const Image<float> map = compute_spherical_map(state.evidence->points);
  std::vector<float> input;
  for (int y = 0; y < kSphericalMapSize; ++y) {
    const float latitude = 1 - (2 * static_cast<float>(y) / (kSphericalMapSize - 1));
    for (int x = 0; x < kSphericalMapSize; ++x)
      input.insert(input.end(), {2 * map(x, y), map(x, y) > 0 ? 1.0F : 0.0F, latitude});
  }
  return input;
}

SphereLookup make_sphere_lookup() {
  SphereLookup lookup;
  for_each_voxel(make_index_box(kLatticeSize), [&](const Eigen::Vector3i& cell) {
    const Eigen::Vector3f offset = compute_lattice_cell_center(cell).array() - kGridCenter;
    lookup.pixel_indices.push_back(compute_sphere_pixel_index(offset));
    lookup.radii.push_back(offset.norm() / kSphereRadius);
  });
  return lookup;
}

ViewFrustum make_scribble_frustum(const ShapeState& state) {
  return {state.scribbles.back()->view, state.grid, kViewImageSize, kViewVoxelsPerPixel};
}

ViewInput make_view_input(const ShapeState& state) {
  static_assert(kViewImageSize == kGridSize, "the view lattice and the grid lattice must have the same size");
  const ViewFrustum frustum = make_scribble_frustum(state);
  ViewInput input;
  input.image = render_view_image(state, frustum);
  input.half_cell_pixel_indices.reserve(8UL * kLatticeCellCount);
  for_each_voxel(make_index_box(kLatticeSize), [&](const Eigen::Vector3i& cell) {
    const Eigen::Vector3f center = compute_lattice_cell_center(cell);
    input.grid_cell_indices.push_back(compute_lattice_index(frustum.cast_ray(center.head<2>()).get_point(center.z())));
    Eigen::Vector3f projected = frustum.project(center);
    projected.z() = std::clamp<float>(projected.z(), 0, kViewImageSize - 1);  // Strokes apply at every depth.
    input.view_cell_indices.push_back(compute_lattice_index(projected));
    for_each_voxel({2 * cell, 2 * cell + Eigen::Vector3i::Ones()}, [&](const Eigen::Vector3i& half_cell) {
      const Eigen::Vector3f pixel_position = frustum.project(get_half_cell_center(half_cell)).array() + 0.5F;
      const bool is_inside = pixel_position.x() >= 0 && pixel_position.y() >= 0 &&
                             pixel_position.x() < kViewImageSize && pixel_position.y() < kViewImageSize;
      const int pixel_index =
          is_inside ? (static_cast<int>(pixel_position.y()) * kViewImageSize) + static_cast<int>(pixel_position.x())
                    : kViewImageSize * kViewImageSize;
      input.half_cell_pixel_indices.push_back(pixel_index);
    });
  });
  return input;
}

}  // namespace whittle
