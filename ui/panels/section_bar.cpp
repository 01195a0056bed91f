#include "ui/panels/section_bar.h"

#include <QLabel>
#include <QSlider>

namespace whittle::ui {
namespace {

constexpr int kSectionStepsPerVoxel = 2;

}  // namespace

SectionBar::SectionBar(Controller& controller, ViewArea& views, ActionRegistry& actions, QMenu& menu)
    : QToolBar(tr("Section view")),
      controller_(controller),
      views_(views),
      toggle_action_(actions.add_toggle(
          menu, "section", tr("Section &view"), "Shift+S", false,
          [this](bool is_checked) { set_section_enabled(is_checked); },
          tr("Look inside the object, and draw with Add and Erase in the cutting plane"))),
      slider_(new QSlider(Qt::Horizontal)) {
  setObjectName("section-bar");
  setMovable(false);
  setContextMenuPolicy(Qt::PreventContextMenu);
  addWidget(new QLabel(tr(" Section plane: ")));
  for (const auto& entry : {std::pair(tr("Front"), StandardView::kFront), std::pair(tr("Right"), StandardView::kRight),
                            std::pair(tr("Top"), StandardView::kTop)}) {
    addAction(entry.first, this, [this, view = entry.second] { orient_plane(views_.get_eye_direction(view)); });
  }
  addAction(tr("Current view"), this,
            [this] { orient_plane(-views_.shape_view().projection().view.world_from_camera.linear().col(2)); });
  addWidget(new QLabel(tr("  Position ")));
  slider_->setAccessibleName(tr("Section plane position"));
  slider_->setToolTip(tr("Slide the plane through the object (Shift+wheel in a view)"));
  slider_->setFocusPolicy(Qt::TabFocus);
  addWidget(slider_);
  connect(slider_, &QSlider::valueChanged, this, &SectionBar::publish_plane);
  for (const Viewport* viewport : views.viewports()) {
    connect(viewport, &Viewport::section_step_requested, this, [this](double voxel_count) {
      slider_->setValue(slider_->value() + static_cast<int>(std::lround(kSectionStepsPerVoxel * voxel_count)));
    });
  }
  connect(&controller, &Controller::state_changed, this, [this] {
    if (!controller_.scene() || &controller_.scene()->observation() != observation_) toggle_action_->setChecked(false);
  });
  connect(&controller, &Controller::became_idle, this, &SectionBar::update_slider_range);
}

void SectionBar::set_section_enabled(bool is_enabled) {
  setVisible(is_enabled);
  if (!is_enabled || !controller_.scene()) {
    views_.set_section_plane(std::nullopt);
    return;
  }
  const View view = views_.shape_view().projection().view;
  orient_plane(controller_.scene()->object_frame.find_nearest_axis(-view.world_from_camera.linear().col(2)));
}

void SectionBar::orient_plane(const Eigen::Vector3d& normal) {
  if (!controller_.scene()) return;
  const RenderScene& scene = *controller_.scene();
  observation_ = &scene.observation();
  center_plane_ = Plane(normal, scene.object_frame.center);
  step_m_ = scene.snapshot.state.grid.voxel_m / kSectionStepsPerVoxel;
  slider_->setValue(0);
  update_slider_range();
  publish_plane();
  const Eigen::Vector3d right = normal.unitOrthogonal();
  views_.align_with_view({.world_from_camera = camera_pose(scene.object_frame.center, right, normal.cross(right))});
}

void SectionBar::update_slider_range() {
  if (!toggle_action_->isChecked() || !controller_.scene()) return;
  const Mesh& mesh = *controller_.scene()->snapshot.mesh;
  double half_extent_m = mesh.empty() ? controller_.scene()->snapshot.state.grid.side_m() / 2 : 0;
  for (const Eigen::Vector3d& vertex : mesh.vertices)
    half_extent_m = std::max(half_extent_m, center_plane_.absDistance(vertex));
  const int step_count = std::max(static_cast<int>(half_extent_m / step_m_) + 4, std::abs(slider_->value()));
  slider_->setRange(-step_count, step_count);
}

void SectionBar::publish_plane() {
  if (toggle_action_->isChecked())
    views_.set_section_plane(Plane(center_plane_.normal(), center_plane_.offset() + (slider_->value() * step_m_)));
}

}  // namespace whittle::ui
