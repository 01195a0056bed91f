#include "ui/tools/depth_adjuster.h"

namespace whittle::ui {
namespace {

constexpr int kWheelCommitDelayMs = 400;
constexpr double kMinAdjustedThicknessVoxels = 1.5;
constexpr double kMaxHandleOffsetInGridSides = 0.9;

}  // namespace

DepthAdjuster::DepthAdjuster(Controller& controller) : controller_(controller) {
  commit_timer_.setSingleShot(true);
  commit_timer_.setInterval(kWheelCommitDelayMs);
  connect(&commit_timer_, &QTimer::timeout, this, &DepthAdjuster::commit);
  connect(&controller, &Controller::edit_applied, this, [this](const Snapshot& previous_snapshot) {
    set_adjustment(make_depth_adjustment(previous_snapshot, controller_.scene()->snapshot));
  });
  connect(&controller, &Controller::request_submitted, this, [this](const Request& request) {
    if (!std::holds_alternative<Suggest>(request)) finish();
  });
}

void DepthAdjuster::set_adjustment(std::optional<DepthAdjustment> adjustment) {
  if (!adjustment && !adjustment_) return;
  adjustment_ = std::move(adjustment);
  if (adjustment_) applied_range_m_ = adjustment_->range_m;
  Q_EMIT adjustment_changed();
}

double DepthAdjuster::get_handle_offset_m(DepthHandle handle) const {
  const Eigen::Vector2d& range_m = adjustment_.value().range_m;
  return handle == DepthHandle::kBothEnds ? range_m.mean() : range_m[static_cast<int>(handle)];
}

void DepthAdjuster::move_handle(DepthHandle handle, double offset_m) {
  if (!adjustment_) return;
  const GridTransform& grid = controller_.scene()->snapshot.state.grid;
  const double center_m = adjustment_->axis.dot(grid.center - adjustment_->origin);
  const double limit_m = kMaxHandleOffsetInGridSides * grid.side_m();
  offset_m = std::clamp(offset_m, center_m - limit_m, center_m + limit_m);
  const double min_thickness_m = kMinAdjustedThicknessVoxels * grid.voxel_m;
  Eigen::Vector2d& range_m = adjustment_->range_m;
  if (handle == DepthHandle::kBothEnds) {
    range_m.array() += offset_m - range_m.mean();
  } else if (handle == DepthHandle::kFarEnd) {
    range_m = {offset_m, std::max(applied_range_m_[1], offset_m + min_thickness_m)};
  } else {
    range_m = {std::min(applied_range_m_[0], offset_m - min_thickness_m), offset_m};
  }
  Q_EMIT adjustment_changed();
}

void DepthAdjuster::step_handle(DepthHandle handle, double voxel_count) {
  if (!adjustment_) return;
  // An end is moved relative to the applied range, so an uncommitted step of another handle would be lost.
  if (std::exchange(stepped_handle_, handle) != handle) commit();
  move_handle(handle, get_handle_offset_m(handle) - (voxel_count * controller_.scene()->snapshot.state.grid.voxel_m));
  commit_timer_.start();
}

void DepthAdjuster::commit() {
  commit_timer_.stop();
  if (!adjustment_ || !is_modified()) return;
  applied_range_m_ = adjustment_->range_m;
  controller_.replace_last_edit(adjustment_->make_edit(applied_range_m_));
}

void DepthAdjuster::revert() {
  if (adjustment_) adjustment_->range_m = applied_range_m_;
  Q_EMIT adjustment_changed();
}

void DepthAdjuster::finish() {
  commit();
  set_adjustment(std::nullopt);
}

}  // namespace whittle::ui
