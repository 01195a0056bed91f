#include "core/annotation/replay.h"

#include "core/annotation/apply_edit.h"

namespace whittle {
namespace {

// Returns the surface point that `edit` refers to, or null if it has none.
const Eigen::Vector3d* get_anchor(const EditRecord& edit) {
  if (const auto* drag = std::get_if<Drag>(&edit.change)) return &drag->from;
  if (const auto* removal = std::get_if<DropPiece>(&edit.change)) return &removal->at;
  if (const auto* push_pull = std::get_if<PushPull>(std::get_if<ToolEdit>(&edit.change))) return &push_pull->at;
  return nullptr;
}

// Returns the distance from `point` to the nearest vertex, in voxels of the observation's grid, which scale with the
// object.
double compute_surface_distance(const Snapshot& snapshot, const Eigen::Vector3d& point) {
  const Points& vertices = snapshot.mesh->vertices;
  return (vertices[find_nearest_point_index(vertices, point)] - point).norm() /
         snapshot.state.observation->grid.voxel_m;
}

// Returns the edit that has the effect of `edit` on `snapshot`, or null if its surface no longer exists.
std::shared_ptr<const EditRecord> rebase_edit(const std::shared_ptr<const EditRecord>& edit, const Snapshot& snapshot,
                                              HistoryStore& history, double tolerance_voxels) {
  const Eigen::Vector3d* anchor = get_anchor(*edit);
  if (anchor == nullptr || snapshot.mesh->empty()) return edit;
  const double distance = compute_surface_distance(snapshot, *anchor);
  if (distance <= tolerance_voxels) return edit;

  // A script may give an anchor off the surface. The recorded edit has the scale of its own step.
  const Edits recorded_edits = history.read_snapshot(edit->step).edits;
  const Snapshot original_snapshot = history.read_snapshot(edit->step - 1);
  const Eigen::Vector3d* original_anchor = recorded_edits.empty() ? nullptr : get_anchor(*recorded_edits.back());
  if (original_anchor == nullptr || original_snapshot.mesh->empty()) return nullptr;
  if (distance <= compute_surface_distance(original_snapshot, *original_anchor) + tolerance_voxels) return edit;

  const auto* drag = std::get_if<Drag>(&recorded_edits.back()->change);
  if (drag == nullptr || original_snapshot.mesh->faces != snapshot.mesh->faces) return nullptr;
  const int vertex_index = find_nearest_point_index(original_snapshot.mesh->vertices, drag->from);
  const double scale = snapshot.state.observation->grid.voxel_m / original_snapshot.state.observation->grid.voxel_m;
  auto rebased_edit = std::make_shared<EditRecord>(*edit);
  Drag& rebased_drag = std::get<Drag>(rebased_edit->change);
  rebased_drag.from = snapshot.mesh->vertices[vertex_index];
  rebased_drag.to = rebased_drag.from + scale * (drag->to - original_snapshot.mesh->vertices[vertex_index]);
  return rebased_edit;
}

}  // namespace

bool is_anchor_on_surface(const EditRecord& edit, const Snapshot& snapshot, double tolerance_voxels) {
  const Eigen::Vector3d* anchor = get_anchor(edit);
  return anchor == nullptr ||
         (!snapshot.mesh->empty() && compute_surface_distance(snapshot, *anchor) <= tolerance_voxels);
}

Snapshot replay_edits(Snapshot snapshot, const Edits& edits, HistoryStore& history, double tolerance_voxels,
                      const EditContext& context, const Progress& progress) {
  const std::size_t first_index = snapshot.edits.size();
  for (std::size_t i = first_index; i < edits.size(); ++i) {
    progress(static_cast<double>(i - first_index) / static_cast<double>(edits.size() - first_index));
    if (const std::shared_ptr<const EditRecord> rebased_edit =
            rebase_edit(edits[i], snapshot, history, tolerance_voxels)) {
      Edits extended_edits = snapshot.edits;
      extended_edits.push_back(rebased_edit);
      snapshot = apply_remaining_edits(std::move(snapshot), extended_edits, context, ignore_progress);
      snapshot.edits.pop_back();
    }
    snapshot.edits.push_back(edits[i]);
  }
  return snapshot;
}

}  // namespace whittle
