#include "ui/panels/mirror_bar.h"

#include <QLabel>

#include "core/base/random.h"
#include "ui/dialogs/decimal_spin_box.h"

namespace whittle::ui {

MirrorBar::MirrorBar(Controller& controller, ActionRegistry& actions, QMenu& menu)
    : QToolBar(tr("Mirror edits")),
      controller_(controller),
      toggle_action_(actions.add_action(
          menu, "mirror", tr("&Mirror edits"), "M", nullptr,
          tr("Repeat each new stroke and drag across the symmetry plane; the existing shape is not changed"))),
      angle_field_(add_field(tr("Symmetry plane angle"), tr("°"))),
      offset_field_(add_field(tr("Offset"), tr(" cm"))) {
  setObjectName("mirror-bar");
  setMovable(false);
  setContextMenuPolicy(Qt::PreventContextMenu);
  toggle_action_->setCheckable(true);

  angle_field_->setRange(-180, 180);
  angle_field_->setWrapping(true);
  addAction(tr("Rotate 90°"), this,
            [this] { angle_field_->setValue(std::remainder(angle_field_->value() + 90, 360)); });
  addAction(tr("Detect plane"), this, [this] { controller_.submit_request(Mirror{}); });
  connect(toggle_action_, &QAction::triggered, this,
          [this](bool is_enabled) { controller_.submit_request(Mirror{.on = is_enabled, .plane = last_plane_}); });
  connect(&controller, &Controller::object_switched, this, [this] { last_plane_.reset(); });
  connect(&controller, &Controller::became_idle, this, &MirrorBar::update_fields);
  update_fields();
}

QDoubleSpinBox* MirrorBar::add_field(const QString& name, const QString& unit) {
  auto* field = new DecimalSpinBox;
  field->setAccessibleName(name);
  field->setSuffix(unit);
  field->setDecimals(1);
  field->setKeyboardTracking(false);
  addWidget(new QLabel(' ' + name + ' '));
  addWidget(field);
  connect(field, &QDoubleSpinBox::valueChanged, this, &MirrorBar::submit_plane);
  return field;
}

void MirrorBar::submit_plane() {
  if (!controller_.scene() || controller_.is_switching()) return;
  const GridTransform& grid = controller_.scene()->observation().grid;
  const Eigen::Vector3d normal =
      Eigen::AngleAxisd(angle_field_->value() * kDegree, grid.axes.col(2)) * grid.axes.col(0);
  controller_.submit_request(Mirror{.plane = Plane(normal, grid.center + normal * offset_field_->value() / 100)});
}

void MirrorBar::update_fields() {
  // A spin box also commits its typed text when it is hidden or disabled.
  const QSignalBlocker angle_signal_blocker(angle_field_);
  const QSignalBlocker offset_signal_blocker(offset_field_);
  const std::shared_ptr<const RenderScene>& scene = controller_.scene();
  const std::optional<Plane> plane = scene ? scene->mirror : std::nullopt;
  setEnabled(controller_.project_state().is_editable());
  toggle_action_->setEnabled(controller_.project_state().is_editable());
  toggle_action_->setChecked(plane.has_value());
  setVisible(plane.has_value());
  if (!plane) return;
  last_plane_ = plane;
  const GridTransform& grid = scene->observation().grid;
  const Eigen::Vector3d normal = grid.axes.transpose() * plane->normal();
  angle_field_->setValue(std::atan2(normal.y(), normal.x()) / kDegree);
  const double max_offset_cm = 50 * scene->snapshot.state.grid.side_m();
  offset_field_->setRange(-max_offset_cm, max_offset_cm);
  offset_field_->setSingleStep(std::max(0.1, 50 * grid.voxel_m));
  offset_field_->setValue(-100 * plane->signedDistance(grid.center));
}

}  // namespace whittle::ui
