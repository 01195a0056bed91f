#include "ui/object_frame.h"

#include <ranges>

#include "core/base/errors.h"
#include "core/base/random.h"

namespace whittle::ui {
namespace {

const Symmetrize* get_symmetrize(const EditRecord& edit) {
  return std::get_if<Symmetrize>(std::get_if<ToolEdit>(&edit.change));
}

// Returns null if there is no `Symmetrize` edit, or if the shape was replaced or transformed after the last one.
std::shared_ptr<const EditRecord> find_last_symmetrize_edit(const Edits& edits) {
  for (const std::shared_ptr<const EditRecord>& edit : std::views::reverse(edits)) {
    if (std::holds_alternative<Adopt>(edit->change) || std::holds_alternative<Move>(edit->change)) break;
    if (get_symmetrize(*edit) != nullptr) return edit;
  }
  return nullptr;
}

std::optional<SymmetryFrame> detect_edit_symmetry(const ShapeState& state, const EditRecord& edit) {
  try {
    return detect_symmetry_frame(state, *get_symmetrize(edit), edit.mirror);
  } catch (const InputError&) {
    return std::nullopt;  // Later edits have removed the symmetric part.
  }
}

// Returns the smallest rotation about the vertical that makes one of `axes` parallel to the horizontal part of
// `normal`.
double compute_alignment_yaw(const Eigen::Matrix3d& axes, const Eigen::Vector3d& normal) {
  const Eigen::Vector3d local_normal = axes.transpose() * normal;
  if (local_normal.head<2>().norm() < 0.1) return 0;
  return std::remainder(std::atan2(local_normal.y(), local_normal.x()), kPi / 2);
}

}  // namespace

Eigen::Vector3d ObjectFrame::find_nearest_axis(const Eigen::Vector3d& direction) const {
  const Eigen::Vector3d cosines = axes.transpose() * direction;
  Eigen::Index index = 0;
  cosines.cwiseAbs().maxCoeff(&index);
  return std::copysign(1.0, cosines[index]) * axes.col(index);
}

ObjectFrame compute_object_frame(const Snapshot& snapshot, const std::optional<Plane>& mirror,
                                 const ObjectFrame* previous_frame) {
  const GridTransform& grid = snapshot.state.grid;
  ObjectFrame frame;
  if (previous_frame != nullptr) frame.symmetries = previous_frame->symmetries;
  const std::shared_ptr<const EditRecord> edit = find_last_symmetrize_edit(snapshot.edits);
  if (edit && !frame.symmetries.contains(edit)) frame.symmetries[edit] = detect_edit_symmetry(snapshot.state, *edit);
  const std::optional<SymmetryFrame> symmetry = edit ? frame.symmetries[edit] : std::nullopt;
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& vertex : snapshot.mesh->vertices) bounds.extend(grid.axes.transpose() * vertex);
  frame.center = bounds.isEmpty() ? grid.center : Eigen::Vector3d(grid.axes * bounds.center());

  double yaw = 0;
  if (symmetry) {
    const SymmetryKind kind = get_symmetrize(*edit)->kind;
    const Eigen::Vector3d up = grid.axes.col(2);
    frame.center = kind == SymmetryKind::kMirror
                       ? Plane(symmetry->normal, symmetry->point).projection(frame.center)
                       : Eigen::Vector3d(symmetry->point + up * up.dot(frame.center - symmetry->point));
    yaw = compute_alignment_yaw(grid.axes, symmetry->normal);
    // A square is also symmetric about its diagonals.
    if (kind == SymmetryKind::kRotation && std::abs(yaw) > kPi / 8) yaw = 0;
  }
  // A front that the user set between the grid's axes takes precedence over a detected symmetry.
  const double front_yaw = std::remainder(compute_front_azimuth(*snapshot.state.observation), kPi / 2);
  if (std::abs(front_yaw) > 1e-6) yaw = front_yaw;
  if (mirror) {
    frame.center = mirror->projection(frame.center);
    yaw = compute_alignment_yaw(grid.axes, mirror->normal());
  }
  frame.axes = grid.axes * Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ()).toRotationMatrix();
  return frame;
}

}  // namespace whittle::ui
