#pragma once

#include "core/annotation/drag_solver.h"
#include "core/annotation/edit_context.h"
#include "core/annotation/finish.h"
#include "core/annotation/front_direction.h"
#include "core/annotation/history.h"
#include "core/annotation/metric_scale.h"
#include "core/base/progress.h"
#include "core/observation/photo_camera.h"

namespace whittle {

struct Undo {};
struct Redo {};
/// Undoes or redoes steps until `step` is the current step.
struct GoTo {
  int step = 0;
};
/// Removes the edit that `step` recorded, and replays the later edits.
struct Retract {
  int step = 0;
};
/// Replaces the frame's mask with `mask`, recomputes the initial prediction, and replays all edits.
struct Reselect {
  Mask mask;
};

/// Replaces the observation, predicts again, and replays `edits`, which must come from the annotation's own steps.
struct Reobserve {
  std::shared_ptr<const Observation> observation;
  Edits edits;
};

/// Any operation that changes an annotation, from the GUI, a script or an evaluation.
using Action = std::variant<Scribble, Drag, DropPiece, Predict, Adopt, Move, ToolEdit, Retract, Reselect, Measure, Undo,
                            Redo, GoTo, Reobserve, SetFront, CorrectCamera, Finish>;

struct Timeline {
  std::vector<StepKind> steps;
  int position = 0;  ///< Index of the current step. Later steps have been undone.

  bool operator==(const Timeline&) const = default;
};

/// The annotation of one object: its current snapshot and its undo history.
class Annotation {
 public:
  static constexpr int kMaxStepCount = 5000;

  /// Computes the initial prediction for `observation`, and stores the history in memory.
  Annotation(Observation observation, EditContext context);
  /// Resumes from `history`, whose steps `timeline` lists.
  Annotation(std::unique_ptr<HistoryStore> history, Timeline timeline, EditContext context);

  /// Applies `action`. Throws `InputError`, and changes nothing, if `action` is malformed or not applicable.
  void apply(const Action& action, const Progress& progress = ignore_progress);

  /// Returns the snapshot that applying `drag` would produce, without recording a step.
  [[nodiscard]] Snapshot preview_drag(const Drag& drag) const;

  /// Sets or clears the mirror `plane`, in world meters. While it is set, each scribble, drag or tool is also applied
  /// reflected, in the same step.
  void set_mirror(const std::optional<Plane>& plane) { mirror_ = plane; }
  [[nodiscard]] const std::optional<Plane>& mirror() const { return mirror_; }

  [[nodiscard]] const Snapshot& current() const { return current_; }
  [[nodiscard]] const ShapeState& state() const { return current_.state; }
  /// Returns the current mesh, closed and outward-facing, in world meters. It is empty if the shape is empty.
  /// This is the mesh that edits operate on; `current().get_output_mesh()` is the finished one, if any.
  [[nodiscard]] const Mesh& mesh() const { return *current_.mesh; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  [[nodiscard]] Snapshot compute_edited_snapshot(EditOperation operation, const Progress& progress) const;
  void record_step(StepKind kind, Snapshot snapshot);
  void perform_action(const EditOperation& operation, const Progress& progress);
  void perform_action(Retract retract, const Progress& progress);
  void perform_action(const Reselect& reselect, const Progress& progress);
  void perform_action(const Reobserve& reobserve, const Progress& progress);
  void perform_action(const Measure& measure, const Progress& progress);
  void perform_action(const SetFront& request, const Progress& progress);
  void perform_action(const CorrectCamera& correction, const Progress& progress);
  void perform_action(const Finish& finish, const Progress& progress);
  void perform_action(Undo, const Progress& progress);
  void perform_action(Redo, const Progress& progress);
  void perform_action(GoTo target, const Progress& progress);

  EditContext context_;
  std::unique_ptr<HistoryStore> history_;
  Timeline timeline_;
  Snapshot current_;
  std::optional<Plane> mirror_;
};

}  // namespace whittle
