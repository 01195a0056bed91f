#include "models/training/samples.h"

#include <numeric>

#include "core/geometry/rasterizer.h"

namespace whittle {
namespace {

constexpr int kBlocksPerShape = 1024;

// The ground-truth SDF minus the erased region, because an erase stroke is enforced even where it is incorrect.
class TargetSdf {
 public:
  explicit TargetSdf(const Episode& episode)
      : ground_truth_sdf_(*episode.ground_truth_sdf),
        erased_sdf_(*episode.state.constraints.erased_sdf),
        ground_truth_from_voxel_(
            (episode.ground_truth.grid.voxel_from_world() * episode.state.grid.world_from_voxel()).cast<float>()),
        scale_(static_cast<float>(episode.ground_truth.grid.voxel_m / episode.state.grid.voxel_m)) {}

  [[nodiscard]] float sample_distance(const Eigen::Vector3f& point) const {
    const float distance = sample_sdf(ground_truth_sdf_, ground_truth_from_voxel_ * point);
    if (distance > kTruncation - 0.1F) return kTruncation;
    return std::max(scale_ * distance, -decode_distance(erased_sdf_(round_to_voxel(point))));
  }

  [[nodiscard]] std::vector<float> sample_block_distances(const BlockList& blocks) const {
    std::vector<float> distances;
    for (const Eigen::Vector3i& block : blocks) {
      const Eigen::Vector3i first_voxel = get_first_block_voxel(block);
      for_each_voxel({first_voxel, first_voxel + Eigen::Vector3i::Constant(kVoxelsPerCellSide - 1)},
                     [&](const Eigen::Vector3i& voxel) { distances.push_back(sample_distance(voxel.cast<float>())); });
    }
    return distances;
  }

  [[nodiscard]] VoxelPoints compute_target_points() const {
    VoxelPoints points = extract_surface_points(ground_truth_sdf_);
    const Eigen::Affine3f voxel_from_ground_truth = ground_truth_from_voxel_.inverse();
    for (Eigen::Vector3f& point : points) point = voxel_from_ground_truth * point;
    return points;
  }

 private:
  const SdfVolume& ground_truth_sdf_;
  const SdfVolume& erased_sdf_;
  Eigen::Affine3f ground_truth_from_voxel_;
  float scale_;
};

template <typename DistanceFunction>
std::vector<float> sample_lattice_distances(const DistanceFunction& distance_function) {
  std::vector<float> distances;
  for_each_voxel(make_index_box(kLatticeSize), [&](const Eigen::Vector3i& cell) {
    distances.push_back(distance_function(compute_lattice_cell_center(cell)));
  });
  return distances;
}

// A block near both surfaces is sampled with twice the probability.
BlockList sample_near_surface_blocks(const std::vector<float>& target_distances, const SdfVolume& prediction,
                                     Random& random) {
  BlockList blocks = find_near_surface_blocks(target_distances.data());
  const std::vector predicted_distances =
      sample_lattice_distances([&](const Eigen::Vector3f& point) { return sample_sdf(prediction, point); });
  std::ranges::copy(find_near_surface_blocks(predicted_distances.data()), std::back_inserter(blocks));
  if (blocks.empty()) blocks.emplace_back(0, 0, 0);
  std::ranges::shuffle(blocks, random.engine());
  for (std::size_t i = 0; blocks.size() < kBlocksPerShape; ++i) blocks.push_back(blocks[i]);
  blocks.resize(kBlocksPerShape);
  return blocks;
}

Mask render_side_silhouettes(const VoxelPoints& points, const ViewFrustum& frustum) {
  Mask silhouettes(kLatticeSize, 2 * kLatticeSize);
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3i view_voxel = round_to_voxel(frustum.project(point));
    if (!make_index_box(kViewImageSize).contains(view_voxel)) continue;
    const Eigen::Vector3i cell = view_voxel / kVoxelsPerCellSide;
    silhouettes(cell.y(), cell.z()) = silhouettes(cell.x(), kLatticeSize + cell.z()) = 1;
  }
  return silhouettes;
}

bool has_xy_swap(int symmetry_index) { return symmetry_index / 4 == 1; }

// Returns the source index of each cell of a cubic grid of side `grid_size` under `symmetry_index`.
std::vector<int> compute_source_cell_indices(int symmetry_index, int grid_size) {
  std::vector<int> indices;
  for_each_voxel(make_index_box(grid_size), [&](Eigen::Vector3i cell) {
    if (has_xy_swap(symmetry_index)) std::swap(cell.x(), cell.y());
    if (symmetry_index % 2 == 1) cell.x() = grid_size - 1 - cell.x();
    if (symmetry_index / 2 % 2 == 1) cell.y() = grid_size - 1 - cell.y();
    indices.push_back((((cell.z() * grid_size) + cell.y()) * grid_size) + cell.x());
  });
  return indices;
}

// Must match the channel layout of `make_volume_input`.
std::vector<int> compute_source_channel_indices(int symmetry_index) {
  const std::array volume_order = has_xy_swap(symmetry_index) ? std::array{0, 1, 2, 3, 4, 8, 9, 10, 5, 6, 7}
                                                              : std::array{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  const std::array position_channel_order =
      has_xy_swap(symmetry_index) ? std::array{0, 2, 1, 4, 3, 5, 6, 7} : std::array{0, 1, 2, 3, 4, 5, 6, 7};
  std::vector<int> channels;
  for (const int volume_index : volume_order) {
    for (const int half_cell : compute_source_cell_indices(symmetry_index, 2))
      channels.push_back((8 * volume_index) + half_cell);
  }
  for (const int position_channel : position_channel_order)
    channels.push_back(kVolumeChannelCount - 8 + position_channel);
  return channels;
}

std::vector<int> compute_source_sphere_columns(int symmetry_index) {
  std::vector<int> columns(kSphericalMapSize);
  std::ranges::iota(columns, 0);
  for (int& column : columns) {
    if (has_xy_swap(symmetry_index)) column = (kSphericalMapSize / 4) - 1 - column;
    if (symmetry_index % 2 == 1) column = (kSphericalMapSize / 2) - 1 - column;
    if (symmetry_index / 2 % 2 == 1) column = -1 - column;
    column = (column + (2 * kSphericalMapSize)) % kSphericalMapSize;
  }
  return columns;
}

}  // namespace

TrainingSample make_training_sample(const Episode& episode, ShapeNetwork::Input input, const SdfVolume& prediction,
                                    Random& random) {
  const at::Device device = input.volume.device();
  const TargetSdf target(episode);
  const std::vector lattice_distances =
      sample_lattice_distances([&](const Eigen::Vector3f& point) { return target.sample_distance(point); });
  const BlockList blocks = sample_near_surface_blocks(lattice_distances, prediction, random);
  std::vector<int> corner_indices;
  for (const Eigen::Vector3i& block : blocks)
    std::ranges::copy(get_corner_cell_indices(block), std::back_inserter(corner_indices));
  TrainingSample sample;
  sample.input = std::move(input);
  sample.lattice_distances = copy_to_tensor(lattice_distances, {1, -1}, device);
  sample.corner_indices = copy_to_tensor(corner_indices, {1, -1, 8}, device);
  sample.block_distances = copy_to_tensor(target.sample_block_distances(blocks), {1, -1, kVoxelsPerBlock}, device);
  const ShapeState& state = episode.state;
  if (state.scribbles.empty()) {
    sample.spherical_map = copy_to_tensor(compute_spherical_map(target.compute_target_points()).pixels,
                                          {1, kSphericalMapSize, kSphericalMapSize}, device);
    return sample;
  }
  const ViewFrustum frustum = make_scribble_frustum(state);
  sample.silhouette =
      copy_to_tensor(compute_coverage_mask(rasterize_mesh(episode.ground_truth.mesh, state.grid, frustum).depth).pixels,
                     {1, kViewImageSize, kViewImageSize}, device);
  sample.side_silhouettes = copy_to_tensor(render_side_silhouettes(target.compute_target_points(), frustum).pixels,
                                           {1, 2, kLatticeSize, kLatticeSize}, device);
  return sample;
}

SymmetryAugmentation::SymmetryAugmentation(int symmetry_index, at::Device device) {
  const std::vector cell_indices = compute_source_cell_indices(symmetry_index, kLatticeSize);
  std::vector<int> target_cell_indices(kLatticeCellCount + 1, kLatticeCellCount);
  for (int cell = 0; cell < kLatticeCellCount; ++cell) target_cell_indices[cell_indices[cell]] = cell;
  const auto make_index_tensor = [&](const std::vector<int>& values) {
    return copy_to_tensor(values, {-1}, device).to(at::kLong);
  };
  source_cell_indices_ = make_index_tensor(cell_indices);
  source_half_cell_indices_ = make_index_tensor(compute_source_cell_indices(symmetry_index, 2));
  source_channel_indices_ = make_index_tensor(compute_source_channel_indices(symmetry_index));
  source_sphere_columns_ = make_index_tensor(compute_source_sphere_columns(symmetry_index));
  target_cell_indices_ = copy_to_tensor(target_cell_indices, {-1}, device);
}

TrainingSample SymmetryAugmentation::operator()(TrainingSample sample) const {
  // Permutes the cells of `tensor`, and the values within each cell by `inner_permutation`.
  const auto permute_cells = [&](Tensor& tensor, const Tensor& inner_permutation) {
    const Tensor flat_indices =
        ((source_cell_indices_ * inner_permutation.size(0)).unsqueeze(1) + inner_permutation).view({1, -1});
    tensor = tensor.flatten(1).gather(1, flat_indices.expand({tensor.size(0), -1})).view(tensor.sizes());
  };
  const auto remap_cell_indices = [&](Tensor& cell_indices) {
    cell_indices = target_cell_indices_.index_select(0, cell_indices.flatten()).view(cell_indices.sizes());
  };
  permute_cells(sample.input.volume, source_channel_indices_);
  sample.lattice_distances = sample.lattice_distances.index_select(1, source_cell_indices_);
  remap_cell_indices(sample.corner_indices);  // The order of the corners, and of each block's voxels, is unchanged.
  if (sample.spherical_map.defined()) {
    for (Tensor* map : {&sample.input.sphere, &sample.spherical_map})
      *map = map->index_select(2, source_sphere_columns_);
    return sample;
  }
  ViewBatch& views = sample.input.views;
  remap_cell_indices(views.grid_cell_indices);
  views.view_cell_indices = views.view_cell_indices.index_select(1, source_cell_indices_);
  permute_cells(views.half_cell_pixel_indices, source_half_cell_indices_);
  return sample;
}

}  // namespace whittle
