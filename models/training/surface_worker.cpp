#include "models/training/surface_worker.h"

#include "core/annotation/inference.h"
#include "core/base/errors.h"
#include "core/geometry/occupancy.h"
#include "core/simulation/drag_simulator.h"
#include "core/simulation/ground_truth.h"
#include "models/training/surface_loss.h"

namespace whittle {
namespace {

constexpr int kSurfacePoolSize = 96;
constexpr int kMaxDragsPerSample = 14;
constexpr int kTrainingTargetPointCount = 50'000;
constexpr double kLossRegionRadius = 21;
constexpr double kStretchedTargetFraction = 0.2;

Mesh crop_mesh_to_sphere(const Mesh& mesh, const Eigen::Vector3d& center, double radius) {
  Faces selected_faces;
  std::ranges::copy_if(mesh.faces, std::back_inserter(selected_faces), [&](const Eigen::Vector3i& face) {
    return (mesh.vertices[face[0]] - center).squaredNorm() < radius * radius;
  });
  return make_compact_mesh(mesh.vertices, std::move(selected_faces));
}

// Translates the points of `cloud` beyond a random plane along its axis, because users also drag regions that the
// networks predicted with high confidence.
PointCloud stretch_point_cloud(PointCloud cloud, Random& random) {
  const int axis = random.sample_integer(0, 2);
  const Eigen::AlignedBox3d cloud_bounds = compute_bounds(cloud.points);
  const double direction_sign = random.sample_bernoulli(0.5) ? 1 : -1;
  const double transition_width = random.sample_uniform(8, 40);
  const double plane_position =
      cloud_bounds.center()[axis] + (direction_sign * random.sample_uniform(-0.3, 0.35) * cloud_bounds.sizes()[axis]);
  const double shift = direction_sign * std::min(random.sample_uniform(2, 10), 0.6 * transition_width) *
                       (random.sample_bernoulli(0.5) ? 1 : -1);
  for (Eigen::Vector3d& point : cloud.points) {
    point[axis] +=
        shift * std::clamp((direction_sign * (point[axis] - plane_position) / transition_width) + 0.5, 0.0, 1.0);
  }
  return cloud;
}

// The transpose of cage interpolation: accumulates `vertex_gradients` at the corners of `cage`.
Points gather_corner_gradients(const Cage& cage, const Points& vertex_gradients) {
  Points corner_gradients(cage.corners.size(), Eigen::Vector3d::Zero());
  for (const Cage::VertexBinding& binding : cage.bindings) {
    if (vertex_gradients[binding.vertex_index].squaredNorm() == 0) continue;
    const std::array weights = compute_corner_weights(binding);
    for (int i = 0; i < 8; ++i) {
      corner_gradients[cage.cells[binding.cell_index].corner_indices[i]] +=
          weights[i] * vertex_gradients[binding.vertex_index];
    }
  }
  return corner_gradients;
}

// Scales down `gradient` if `loss` is large, so that outliers do not dominate the batch.
void backpropagate_surface_loss(const Tensor& displacements, const Points& gradient, const SurfaceLoss& loss) {
  displacements.backward(to_tensor(gradient, displacements.device()) / std::max(1.0, loss.distance / 2.5));
}

}  // namespace

LossValues train_vox2mesh(const ShapeNetwork& network, const ShapeState& state, const SurfaceMesh& surface,
                          const SurfaceSample& ground_truth, Random& random) {
  const Eigen::Vector3d center = surface.mesh.vertices[random.sample_integer(0, surface.graph.size() - 1)];
  // The crop is larger than the loss region, because the network lacks context at the crop boundary.
  const SurfaceMesh cropped_surface(crop_mesh_to_sphere(surface.mesh, center, (1.15 * kLossRegionRadius) + 6));
  const Tensor displacements = network.vox2mesh()(state, cropped_surface);
  const SurfaceLoss loss = compute_surface_loss(
      cropped_surface.mesh, to_points(displacements, cropped_surface.mesh.vertices.size()), ground_truth,
      {.center = center, .radius = kLossRegionRadius, .normal_weight = 4, .mesh_graph = &cropped_surface.graph},
      random);
  backpropagate_surface_loss(displacements, loss.gradient, loss);
  return {{"mesh-distance", loss.distance},
          {"mesh-normals", loss.normals},
          {"mesh-creases", loss.creases + loss.face_flips}};
}

LossValues train_point_module(const ShapeNetwork& network, Snapshot& snapshot, const SurfaceSample& ground_truth,
                              Random& random) {
  DragProblem drag_problem = prepare_drag(snapshot, simulate_drag(snapshot, ground_truth, random));
  const Cage& cage = drag_problem.cage;
  const Tensor displacements = network.point_module()(snapshot.state, cage, drag_problem.handle_displacement);
  Points corner_displacements = to_points(displacements, cage.corners.size());
  // A drag mostly affects the neighborhood of its vertex, which sampling the full influence radius would
  // underrepresent.
  const double radius = (random.sample_bernoulli(0.5) ? 0.4 : 0.85) * cage.influence_radius;
  const SurfaceLoss loss = compute_surface_loss(
      drag_problem.mesh, interpolate_cage_displacements(cage, corner_displacements, drag_problem.mesh.vertices.size()),
      ground_truth, {.center = cage.center, .radius = radius, .normal_weight = 1}, random);
  backpropagate_surface_loss(displacements, gather_corner_gradients(cage, loss.gradient), loss);
  snapshot = apply_drag(std::move(snapshot), std::move(drag_problem), std::move(corner_displacements));
  return {{"drag-distance", loss.distance}, {"drag-normals", loss.normals}, {"drag-folds", loss.face_flips}};
}

SurfaceWorker::SurfaceWorker(std::shared_ptr<const ShapeNetwork> network, const EpisodeSource& source, int batch_size,
                             std::uint64_t seed)
    : network_(std::move(network)),
      predictor_(make_predictor(network_)),
      source_(source),
      batch_size_(batch_size),
      random_(seed) {}

ShapeState SurfaceWorker::simulate_next_state() {
  const auto update_prediction = [&] { episode_.state = predict_shape(episode_.state, *predictor_); };
  // Initial predictions are excluded, because their errors are corrected by scribbles.
  if (remaining_round_count_ == 0) {
    episode_ = source_.sample_episode(false, random_);
    remaining_round_count_ = random_.sample_integer(3, 6);
    update_prediction();
  }
  --remaining_round_count_;
  add_simulated_scribble(episode_, random_);
  update_prediction();
  return episode_.state;
}

SurfaceWorker::SurfaceSampleState SurfaceWorker::make_sample_state() {
  ShapeState state = simulate_next_state();
  while (OccupancyBitmap(*state.shape).compute_bounds().isEmpty()) state = simulate_next_state();
  const Eigen::Affine3d voxel_from_world = state.grid.voxel_from_world();
  PointCloud ground_truth =
      sample_exterior_surface(episode_.ground_truth, *episode_.ground_truth_sdf, kTrainingTargetPointCount, random_);
  for (Eigen::Vector3d& point : ground_truth.points) point = voxel_from_world * point;
  for (Eigen::Vector3d& normal : ground_truth.normals) normal = state.grid.axes.transpose() * normal;

  // Drags are simulated in a world frame whose unit is one voxel.
  Mesh mesh = transform_mesh(extract_refined_mesh(state, *predictor_), voxel_from_world);
  state.grid = make_identity_grid();
  return {.state = state,
          .surface = extract_surface(*state.shape),
          .ground_truth = SurfaceSample(ground_truth),
          .drag_target = random_.sample_bernoulli(kStretchedTargetFraction)
                             ? std::optional<SurfaceSample>(stretch_point_cloud(ground_truth, random_))
                             : std::nullopt,
          .dragged_snapshot = make_unedited_snapshot(state, std::move(mesh)),
          .remaining_drag_count = random_.sample_integer(kMaxDragsPerSample - 4, kMaxDragsPerSample)};
}

SurfaceWorker::SurfaceSampleState& SurfaceWorker::select_sample_state() {
  // The pool is filled lazily during training.
  const int index = random_.sample_integer(0, std::min(static_cast<int>(sample_pool_.size()), kSurfacePoolSize - 1));
  if (index == std::ssize(sample_pool_)) return sample_pool_.emplace_back(make_sample_state());
  if (sample_pool_[index].remaining_drag_count == 0) sample_pool_[index] = make_sample_state();
  return sample_pool_[index];
}

LossValues SurfaceWorker::train_batch() {
  LossValues mean_losses;
  for (int i = 0; i < batch_size_; ++i) {
    SurfaceSampleState& sample = select_sample_state();
    --sample.remaining_drag_count;
    LossValues losses = train_vox2mesh(*network_, sample.state, sample.surface, sample.ground_truth, random_);
    try {
      losses.merge(train_point_module(*network_, sample.dragged_snapshot,
                                      sample.drag_target ? *sample.drag_target : sample.ground_truth, random_));
    } catch (const InputError&) {
      sample.remaining_drag_count = 0;  // The drag was rejected because the shape is too far from the target.
    }
    for (const auto& [name, value] : losses) mean_losses[name] += value / batch_size_;
  }
  return mean_losses;
}

}  // namespace whittle
