#include "ui/panels/tool_bar.h"

#include <QActionGroup>
#include <QLabel>
#include <QSlider>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/observation/grid_fitting.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr double kRadiusStepsPerDoubling = 12;

double compute_drag_radius_voxels(int slider_steps) {
  return kDefaultInfluenceRadius * std::exp2(slider_steps / kRadiusStepsPerDoubling);
}

}  // namespace

ToolBar::ToolBar(ActionRegistry& actions, QMenu& menu) : QToolBar(tr("Tools")), tool_group_(new QActionGroup(this)) {
  setObjectName("tools");
  setMovable(false);
  setContextMenuPolicy(Qt::PreventContextMenu);
  setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  setIconSize({22, 22});
  add_tool_actions(actions, menu);
  exact_tools_menu_ = menu.addMenu(make_icon("primitive-box"), tr("E&xact tools"));
  add_exact_tool_actions(actions);
  menu.addSeparator();
  addSeparator();
  add_option_controls(actions, menu);
  select_tool(tool_options_.tool);
}

void ToolBar::add_tool_actions(ActionRegistry& actions, QMenu& menu) {
  const auto add_tool = [&](Tool tool, const QString& id, const QString& text, const QString& shortcut,
                            const QColor& color, const QString& tooltip) {
    QAction* action = actions.add_action(menu, id, text, shortcut, [this, tool] { select_tool(tool); }, tooltip);
    action->setIcon(make_icon(id, color));
    action->setCheckable(true);
    tool_group_->addAction(action)->setChecked(tool == tool_options_.tool);
    addAction(action);
  };
  add_tool(Tool::kAdd, "add", tr("&Add"), "A", get_theme_color(StrokeMode::kAdd), tr("Draw where geometry is missing"));
  add_tool(Tool::kErase, "erase", tr("&Erase"), "E", get_theme_color(StrokeMode::kErase),
           tr("Draw a region to remove; it cuts through the whole object"));
  add_tool(Tool::kEraseFront, "erase-front", tr("Sc&oop"), "R", get_theme_color(StrokeMode::kEraseFront),
           tr("Scoop out the nearest surface, or remove a thin part, and keep what is behind it; repeat to go deeper"));
  add_tool(Tool::kDrag, "drag", tr("&Drag"), "D", kDragColor,
           tr("Move a surface point; the surrounding surface deforms with it"));
  add_tool(Tool::kRemoveComponent, "drop-piece", tr("Remove &island"), "C", {},
           tr("Click a disconnected component to remove it"));
  add_tool(Tool::kOrbit, "turn", tr("&Orbit"), "T", {},
           tr("Orbit the camera with the left button; the object does not move"));
}

void ToolBar::add_exact_tool_actions(ActionRegistry& actions) {
  const auto add_tool = [&](Tool tool, const QString& id, const QString& text, const QString& shortcut,
                            const QString& usage_hint) {
    const auto select_exact_tool = [this, tool, usage_hint] {
      select_tool(tool);
      Q_EMIT exact_tool_selected(usage_hint);
    };
    tool_group_->addAction(actions.add_action(*exact_tools_menu_, id, text, shortcut, select_exact_tool, usage_hint))
        ->setCheckable(true);
  };
  add_tool(Tool::kBox, "primitive-box", tr("&Box"), "Shift+B",
           tr("Drag a rectangle, and then set its depth with the yellow handles"));
  add_tool(Tool::kCylinder, "primitive-cylinder", tr("Cylin&der"), "Shift+C",
           tr("Drag across its round end, with Shift for a circle, and then set its length with the yellow handles"));
  add_tool(Tool::kCut, "cut", tr("&Cut by a plane"), "Shift+X",
           tr("Drag a line to remove the smaller side; Ctrl removes the other"));
  add_tool(Tool::kPushPull, "push-pull", tr("&Push or pull"), "Shift+P", tr("Drag a whole flat face in or out"));
  exact_tools_menu_->addSeparator();
  add_tool(Tool::kSmooth, "smooth", tr("&Smooth"), "Shift+M", tr("Paint over bumps to remove them"));
  add_tool(Tool::kFlatten, "flatten", tr("F&latten"), "Shift+L", tr("Paint over a surface to make it planar"));
  add_tool(Tool::kFreeze, "freeze", tr("&Freeze"), "Shift+F",
           tr("Paint over a finished part, so that strokes elsewhere do not change it"));
  exact_tools_menu_->addSeparator();
  exact_tools_menu_->setToolTipsVisible(true);
}

QToolButton* ToolBar::create_exact_tools_button() {
  auto* button = new QToolButton;
  button->setObjectName("exact-tools");
  button->setMenu(exact_tools_menu_);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setCheckable(true);
  const auto update_button = [this, button] {
    const bool is_active = tool_options_.is_exact_tool();
    const QAction* action = is_active ? tool_group_->checkedAction() : exact_tools_menu_->menuAction();
    button->setText(action->iconText());
    button->setIcon(action->icon());
    button->setChecked(is_active);
  };
  connect(this, &ToolBar::tool_options_changed, button, update_button);
  update_button();
  return button;
}

QSlider* ToolBar::add_slider(const std::function<QString(int)>& format_caption, const QString& tooltip,
                             QList<QAction*>& control_group) {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setAccessibleName(tooltip);
  slider->setToolTip(tooltip);
  slider->setPageStep(4);
  slider->setFocusPolicy(Qt::TabFocus);
  auto* container = new QWidget;
  container->setFixedWidth(110);
  auto* column = new QVBoxLayout(container);
  column->setContentsMargins(6, 6, 6, 3);
  column->addWidget(slider);
  auto* caption = new QLabel(format_caption(slider->value()));
  connect(slider, &QSlider::valueChanged, caption, [=](int value) { caption->setText(format_caption(value)); });
  column->addWidget(caption, 0, Qt::AlignHCenter | Qt::AlignBottom);
  control_group << addWidget(container);
  return slider;
}

void ToolBar::add_option_controls(ActionRegistry& actions, QMenu& menu) {
  const auto add_toggle = [&](const QString& id, const QString& text, const QString& shortcut, bool& option,
                              const QString& tooltip) {
    const auto set_option = [this, &option](bool is_checked) {
      option = is_checked;
      Q_EMIT tool_options_changed();
    };
    addAction(actions.add_toggle(menu, id, text, shortcut, option, set_option, tooltip));
    return actions[id];
  };
  const auto format_width = [](int width_px) { return tr("Width: %L1 px").arg(width_px); };
  QSlider* width_slider = add_slider(format_width, tr("Brush width"), brush_controls_);
  width_slider->setRange(2, 120);
  width_slider->setValue(tool_options_.brush.width_px);
  connect(width_slider, &QSlider::valueChanged, this, [this](int width_px) {
    tool_options_.brush.width_px = width_px;
    Q_EMIT tool_options_changed();
  });
  brush_controls_ << add_toggle("lasso", tr("&Lasso"), "L", tool_options_.brush.is_lasso,
                                tr("Outline a region instead of painting it"));
  brush_controls_ << add_toggle("wait", tr("&Queue strokes"), "Shift+Space", tool_options_.brush.should_queue_strokes,
                                tr("Collect strokes without updating the shape, until you press Apply"));

  const auto format_radius = [](int steps) {
    return tr("Radius: %L1%")
        .arg(std::lround(100 * compute_drag_radius_voxels(steps) * kGridPaddingFactor / kGridSize));
  };
  QSlider* radius_slider =
      add_slider(format_radius, tr("Influence radius of a drag, relative to the object's size"), drag_controls_);
  radius_slider->setRange(-52, 12);
  connect(radius_slider, &QSlider::valueChanged, this, [this](int steps) {
    tool_options_.drag.radius_voxels = compute_drag_radius_voxels(steps);
    Q_EMIT tool_options_changed();
  });
  drag_controls_ << add_toggle("in-and-out", tr("Along &normal"), "N", tool_options_.drag.is_along_normal,
                               tr("Drag along the surface normal instead of in the screen plane; Shift inverts this"));

  primitive_controls_ << add_toggle("subtract", tr("Su&btract"), "-", tool_options_.is_subtracting,
                                    tr("Remove the box or cylinder from the shape instead of adding it"));
  QSlider* surface_width_slider = add_slider(format_width, tr("Surface brush width"), surface_brush_controls_);
  surface_width_slider->setRange(8, 240);
  surface_width_slider->setPageStep(8);
  surface_width_slider->setValue(tool_options_.surface_brush_width_px);
  connect(surface_width_slider, &QSlider::valueChanged, this, [this](int width_px) {
    tool_options_.surface_brush_width_px = width_px;
    Q_EMIT tool_options_changed();
  });

  const auto step_active_slider = [=, this](QSlider::SliderAction slider_action) {
    QSlider* brush_slider = tool_options_.is_surface_brush() ? surface_width_slider : width_slider;
    (tool_options_.tool == Tool::kDrag ? radius_slider : brush_slider)->triggerAction(slider_action);
  };
  actions.add_action(menu, "smaller", tr("&Smaller brush or drag radius"), "[",
                     [step_active_slider] { step_active_slider(QSlider::SliderPageStepSub); });
  actions.add_action(menu, "larger", tr("La&rger brush or drag radius"), "]",
                     [step_active_slider] { step_active_slider(QSlider::SliderPageStepAdd); });
}

void ToolBar::select_tool(Tool tool) {
  tool_options_.tool = tool;
  for (QAction* control : brush_controls_) control->setVisible(tool != Tool::kDrag && !tool_options_.is_exact_tool());
  for (QAction* control : drag_controls_) control->setVisible(tool == Tool::kDrag);
  for (QAction* control : primitive_controls_) control->setVisible(tool_options_.is_primitive_tool());
  for (QAction* control : surface_brush_controls_) control->setVisible(tool_options_.is_surface_brush());
  Q_EMIT tool_options_changed();
}

}  // namespace whittle::ui
