#pragma once

#include <QTimer>

#include "ui/controller.h"
#include "ui/tools/depth_adjustment.h"

namespace whittle::ui {

/// The part of a `DepthAdjustment`'s range that a handle moves.
enum class DepthHandle : std::uint8_t { kFarEnd, kNearEnd, kBothEnds };

/// Holds the depth adjustment of the last edit, which all viewports share, until the next request.
class DepthAdjuster : public QObject {
  Q_OBJECT

 public:
  /// `controller` must outlive the adjuster.
  explicit DepthAdjuster(Controller& controller);

  [[nodiscard]] const std::optional<DepthAdjustment>& adjustment() const { return adjustment_; }
  /// Returns the position of `handle` along the axis. There must be an adjustment.
  [[nodiscard]] double get_handle_offset_m(DepthHandle handle) const;
  /// Whether the range differs from that of the applied edit.
  [[nodiscard]] bool is_modified() const { return adjustment_ && adjustment_->range_m != applied_range_m_; }

  /// Moves `handle` to `offset_m`, limited to the vicinity of the grid, without changing the shape.
  void move_handle(DepthHandle handle, double offset_m);
  /// Moves `handle` away from the viewer by `voxel_count`, and commits once no further step follows.
  void step_handle(DepthHandle handle, double voxel_count);
  /// Replaces the last step with the edit for the current range, if that is modified.
  void commit();
  /// Restores the range of the applied edit.
  void revert();
  /// Commits, and then removes the adjustment.
  void finish();

 Q_SIGNALS:
  void adjustment_changed();

 private:
  void set_adjustment(std::optional<DepthAdjustment> adjustment);

  Controller& controller_;
  std::optional<DepthAdjustment> adjustment_;
  Eigen::Vector2d applied_range_m_ = Eigen::Vector2d::Zero();
  DepthHandle stepped_handle_ = DepthHandle::kFarEnd;
  QTimer commit_timer_;
};

}  // namespace whittle::ui
