#include "models/point_module.h"

#include "core/base/parallel.h"

namespace whittle {
namespace {

constexpr int kCageCellChannelCount = 80;
/// A corner's displacement is a gated sum of this many basis vectors, so that moving a planar region is a constant
/// output.
constexpr int kDisplacementBasisCount = 8;

// Softsign preserves the resolution of `value` near zero and bounds its range.
double apply_softsign(double value) { return 2 * value / (1 + std::abs(value)); }

class DragInput {
 public:
  DragInput(const ShapeState& state, const Cage& cage, const Eigen::Vector3d& displacement)
      : state_(state),
        cage_(cage),
        displacement_(displacement),
        drag_length_(std::max(displacement.norm(), 1e-6)),
        direction_(displacement / drag_length_),
        target_(cage.center + displacement) {}

  [[nodiscard]] std::vector<float> compute_cell_features() const {
    std::vector<float> rows(compute_padded_row_count(cage_.cells.size()) * kCageCellChannelCount);
    parallel_for(cage_.cells.size(), 128, [&](std::size_t begin, std::size_t end) {
      float* output = &rows[begin * kCageCellChannelCount];
      const auto append_features = [&](auto... values) { ((*output++ = static_cast<float>(values)), ...); };
      for (std::size_t cell_index = begin; cell_index < end; ++cell_index) {
        append_position_features(cage_.cells[cell_index], append_features);
        append_volume_samples(cage_.cells[cell_index], append_features);
      }
    });
    return rows;
  }

  // Returns [corner, axis, basis]. The basis vectors are: the drag displacement; the projection onto the plane through
  // the target, normal to the drag; the offset to the target along each axis; and a free displacement along each axis.
  [[nodiscard]] std::vector<float> compute_displacement_basis() const {
    std::vector<float> values;
    values.reserve(cage_.corners.size() * 3 * kDisplacementBasisCount);
    const double max_displacement = (1.5 * drag_length_) + std::min(drag_length_, cage_.cell_size);
    for (const Cage::Corner& corner : cage_.corners) {
      const Eigen::Vector3d to_target = target_ - corner.position;
      Eigen::Matrix<double, 3, kDisplacementBasisCount, Eigen::RowMajor> basis;
      basis << displacement_, std::clamp(to_target.dot(direction_), -max_displacement, max_displacement) * direction_,
          Eigen::Matrix3d(to_target.cwiseMax(-max_displacement).cwiseMin(max_displacement).asDiagonal()),
          Eigen::Matrix3d::Identity() * drag_length_ / 2;
      basis *= compute_falloff((corner.normalized_distance - 0.72) / 0.28);
      values.insert(values.end(), basis.data(), basis.data() + basis.size());
    }
    return values;
  }

  // Returns the gate logits of an untrained network, so that training starts from a distance falloff.
  [[nodiscard]] std::vector<float> compute_gate_priors() const {
    std::vector<float> priors;
    for (const Cage::Corner& corner : cage_.corners) {
      const double relative_distance = corner.normalized_distance * cage_.influence_radius / (drag_length_ + 3);
      priors.push_back(static_cast<float>(std::max(2.5 - (1.5 * relative_distance), -2.5)));
    }
    return priors;
  }

  // Returns, per corner, the fraction of the dragged vertex's residual error that is added to the corner's
  // displacement.
  [[nodiscard]] std::vector<float> compute_correction_weights() const {
    const double radius = std::min((1.5 * drag_length_) + cage_.cell_size, 0.7 * cage_.influence_radius);
    std::vector<float> weights;
    weights.reserve(cage_.corners.size());
    for (const Cage::Corner& corner : cage_.corners) {
      weights.push_back(
          static_cast<float>(compute_falloff(corner.normalized_distance * cage_.influence_radius / radius)));
    }
    return weights;
  }

 private:
  void append_position_features(const Cage::Cell& cell, const auto& append_features) const {
    const Eigen::Vector3d from_start = cell.center - cage_.center;
    const Eigen::Vector3d to_target = target_ - cell.center;
    const Eigen::Vector3d& dragged_normal = cage_.cells[0].normal;
    const Eigen::Vector3d local_position =
        (cell.center - cage_.corners[cell.corner_indices[0]].position) / cage_.cell_size;
    const double axial_distance = to_target.dot(direction_);
    const double lateral_distance = (to_target - axial_distance * direction_).norm();
    for (int axis = 0; axis < 3; ++axis) {
      append_features(1.5 * cell.normal[axis], 1.5 * std::abs(cell.normal[axis]), direction_[axis],
                      std::abs(direction_[axis]));
      append_features(apply_softsign(from_start[axis] / 8), apply_softsign(to_target[axis] / 4),
                      (cell.center[axis] - kGridCenter) / 32);
      append_features(4 * local_position[axis] - 2, 8 * cell.standard_deviation[axis] / cage_.cell_size - 1.5,
                      2 / (1 + std::abs(from_start[axis])), 2 / (1 + std::abs(to_target[axis])));
    }
    append_features(cell.normal.norm(), apply_softsign(cell.area / std::pow(cage_.cell_size, 2)) - 1,
                    std::log(cage_.influence_radius / 54), std::log(drag_length_ + 1) - 1.5,
                    4 * cell.path_length / cage_.influence_radius - 1.5,
                    apply_softsign(cell.path_length / drag_length_ / 3) - 1);
    append_features(apply_softsign(from_start.norm() / drag_length_) - 1,
                    apply_softsign(to_target.norm() / drag_length_) - 1, apply_softsign(axial_distance / 3),
                    apply_softsign(axial_distance / drag_length_),
                    apply_softsign(lateral_distance / drag_length_ / 3) - 1,
                    apply_softsign((cell.path_length - from_start.norm()) / 8));
    append_features(2 * cell.normal.dot(direction_), 2 * cell.normal.dot(dragged_normal),
                    apply_softsign(from_start.dot(dragged_normal) / 2), 2 / (1 + std::abs(from_start.dot(direction_))),
                    2 / (1 + std::abs(axial_distance)), apply_softsign(to_target.dot(cell.normal) / drag_length_),
                    2 * compute_falloff(cell.path_length / cage_.cell_size / 2));
  }

  // Samples the volumes around `cell`, at its candidate destinations, and at its reflections.
  void append_volume_samples(const Cage::Cell& cell, const auto& append_features) const {
    const auto sample_shape_distance = [&](const Eigen::Vector3d& position) {
      return sample_sdf(*state_.shape, position.cast<float>()) / 2;
    };
    const auto sample_observed_surface = [&](const Eigen::Vector3d& position) {
      return 2 * sample_fraction(state_.evidence->surface_density, position.cast<float>());
    };
    const auto sample_free_space = [&](const Eigen::Vector3d& position) {
      return sample_fraction(state_.evidence->free_space, position.cast<float>());
    };
    const Eigen::Vector3d& center = cell.center;
    const Eigen::Vector3d normal = cell.normal.normalized();
    const Eigen::Vector3d plane_projection = center + direction_ * direction_.dot(target_ - center);
    for (const double offset : {-14.0, -7.0, -3.5, -1.5, 0.0, 1.5, 4.0})
      append_features(sample_shape_distance(center + offset * normal));
    for (const double offset : {-6.0, -2.5, 2.5, 6.0})
      append_features(sample_shape_distance(center + offset * direction_));
    for (const Eigen::Vector3d& destination : {Eigen::Vector3d(center + displacement_), plane_projection}) {
      append_features(sample_shape_distance(destination), sample_observed_surface(destination),
                      sample_free_space(destination));
    }
    append_features(sample_observed_surface(center), sample_observed_surface(center + 2 * normal),
                    sample_observed_surface(center - 2 * normal), sample_free_space(center + 3 * normal),
                    sample_free_space(center - 3 * normal));
    append_features(2 - (sample_sdf(*state_.constraints.erased_sdf, center.cast<float>()) / 2),
                    2 * sample_fraction(*state_.constraints.add_stroke_count, center.cast<float>()));
    for (const int axis : {0, 1}) {
      Eigen::Vector3d reflected_center = center;
      reflected_center[axis] = (2 * kGridCenter) - center[axis];
      append_features(sample_shape_distance(reflected_center), sample_observed_surface(reflected_center));
    }
  }

  const ShapeState& state_;
  const Cage& cage_;
  Eigen::Vector3d displacement_;
  double drag_length_;
  Eigen::Vector3d direction_;
  Eigen::Vector3d target_;
};

// Returns the incident cells of each corner, encoded as 8 * cell index + the corner's index within the cell.
Graph make_corner_cell_graph(const Cage& cage) {
  std::vector<int> corner_indices;
  for (const Cage::Cell& cell : cage.cells)
    corner_indices.insert(corner_indices.end(), cell.corner_indices.begin(), cell.corner_indices.end());
  return group_indices_by_label(corner_indices, static_cast<int>(cage.corners.size()));
}

}  // namespace

PointModule::PointModule(ParameterStore& parameters)
    : options_(parameters.options()),
      network_(parameters, "points",
               {.in_channels = kCageCellChannelCount,
                .hidden_channels = 64,
                .block_count = 8,
                .out_channels = 8 * (kDisplacementBasisCount + 1),
                .should_broadcast_first_node = true}) {}

Tensor PointModule::operator()(const ShapeState& state, const Cage& cage, const Eigen::Vector3d& displacement) const {
  const at::Device device = options_.device();
  const DragInput input(state, cage, displacement);
  const Tensor cell_outputs =
      network_(make_tensor_view(input.compute_cell_features(), {-1, kCageCellChannelCount}).to(options_, false, true),
               GraphTensor(cage.cell_graph, device))
          .to(at::kFloat);
  const Tensor corner_outputs = GraphTensor(make_corner_cell_graph(cage), device)
                                    .aggregate_neighbor_mean(cell_outputs.view({-1, kDisplacementBasisCount + 1}))
                                    .narrow(0, 0, std::ssize(cage.corners));

  const Tensor basis = copy_to_tensor(input.compute_displacement_basis(), {-1, 3, kDisplacementBasisCount}, device);
  const Tensor gates = (corner_outputs.narrow(1, kDisplacementBasisCount, 1) +
                        copy_to_tensor(input.compute_gate_priors(), {-1, 1}, device))
                           .sigmoid();
  const Tensor corner_displacements =
      gates *
      (basis.select(2, 0) + (basis * corner_outputs.narrow(1, 0, kDisplacementBasisCount).unsqueeze(1)).sum(2) / 4);
  // The dragged vertex is at the centroid of the first eight corners.
  const Tensor residual = to_tensor({displacement}, device) - corner_displacements.narrow(0, 0, 8).mean(0);
  return corner_displacements + copy_to_tensor(input.compute_correction_weights(), {-1, 1}, device) * residual;
}

}  // namespace whittle
