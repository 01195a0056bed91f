#pragma once

#include "core/annotation/snapshot.h"

namespace whittle {

/// The operation that produced a step. Project files store these numbers.
enum class StepKind : std::uint8_t {
  kInitialPrediction = 0,
  kAdd = 1,
  kErase = 2,
  kEraseFront = 3,
  kScribble = 4,  ///< A scribble with several strokes.
  kDrag = 5,
  kDropPiece = 6,
  kPredict = 7,
  kRetract = 8,
  kMask = 9,
  kAdopt = 10,
  kMove = 11,
  kMeasure = 12,
  kPoints = 13,  ///< The object's point selection in its room changed.
  kSymmetrize = 14,
  kSection = 15,
  kPrimitive = 16,
  kCut = 17,
  kPushPull = 18,
  kBrush = 19,
  kFront = 20,
  kCamera = 21,  ///< The lens or the tilt of a photo's camera changed.
  kFinish = 22,
};
inline constexpr int kStepKindCount = static_cast<int>(StepKind::kFinish) + 1;

/// Stores the snapshots of an annotation by zero-based step index. A call that throws changes nothing.
class HistoryStore {
 public:
  virtual ~HistoryStore() = default;

  [[nodiscard]] virtual Snapshot read_snapshot(int step) = 0;
  /// Stores `snapshot` as `step`, discards all later steps, and makes `step` the current step.
  virtual void write_snapshot(int step, StepKind kind, const Snapshot& snapshot) = 0;
  /// Makes `step`, whose stored snapshot is `snapshot`, the current step.
  virtual void set_current_step(int step, const Snapshot& snapshot) = 0;
};

/// Uses about 5 MB of memory per step. A project's history store retains no snapshots in memory.
class InMemoryHistoryStore final : public HistoryStore {
 public:
  [[nodiscard]] Snapshot read_snapshot(int step) override { return snapshots_[step]; }
  void write_snapshot(int step, StepKind /*kind*/, const Snapshot& snapshot) override {
    snapshots_.resize(step);
    snapshots_.push_back(snapshot);
  }
  void set_current_step(int /*step*/, const Snapshot& /*snapshot*/) override {}

 private:
  std::vector<Snapshot> snapshots_;
};

}  // namespace whittle
