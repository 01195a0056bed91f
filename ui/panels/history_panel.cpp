#include "ui/panels/history_panel.h"

#include <QHeaderView>

#include "ui/display_text.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr int kRevertColumn = 1;
constexpr int kAppearanceKeyRole = Qt::UserRole;

enum class StepState : std::uint8_t { kNotRevertible, kActive, kReverted, kUndone };

QIcon make_step_icon(StepKind kind) {
  constexpr std::array kIconIds{"blank",      "add",           "erase",      "erase-front", "brush",     "drag",
                                "drop-piece", "predict",       "remove",     "mask",        "load",      "turn",
                                "measure",    "lasso",         "symmetrize", "section",     "primitive", "cut",
                                "push-pull",  "surface-brush", "suggest",    "photo",       "done"};
  static_assert(kIconIds.size() == kStepKindCount);
  const int index = static_cast<int>(kind);
  const bool is_stroke = kind >= StepKind::kAdd && kind <= StepKind::kEraseFront;
  return make_icon(kIconIds[index], is_stroke ? get_theme_color(static_cast<StrokeMode>(index - 1)) : QColor());
}

StepState get_step_state(const RenderScene& scene, int step) {
  const StepKind kind = scene.timeline.steps[step];
  if (step > scene.timeline.position) return StepState::kUndone;
  if (kind == StepKind::kInitialPrediction || kind == StepKind::kMeasure || kind == StepKind::kFront ||
      kind == StepKind::kCamera || kind == StepKind::kFinish || (kind >= StepKind::kPredict && kind <= StepKind::kMask))
    return StepState::kNotRevertible;
  return std::ranges::binary_search(scene.snapshot.edits, step, {}, &EditRecord::step) ? StepState::kActive
                                                                                       : StepState::kReverted;
}

// Step 0 of a blank canvas or an imported mesh is not a prediction, because there are no measurements.
QString get_step_name(const RenderScene& scene, int step) {
  const StepKind kind = scene.timeline.steps[step];
  const bool has_measurements = scene.observation().frame || !scene.observation().surface.points.empty();
  return kind == StepKind::kInitialPrediction && !has_measurements ? HistoryPanel::tr("Initial state")
                                                                   : get_display_name(kind);
}

void update_step_item(QTreeWidgetItem& item, const RenderScene& scene, int step) {
  const StepKind kind = scene.timeline.steps[step];
  const StepState state = get_step_state(scene, step);
  const QString name = get_step_name(scene, step);
  item.setText(0, step == 0 ? name : QString("%1  %2").arg(step).arg(name));
  const int appearance_key = (static_cast<int>(kind) << 4) + static_cast<int>(state);
  if (item.data(0, kAppearanceKeyRole) == appearance_key) return;
  item.setData(0, kAppearanceKeyRole, appearance_key);
  item.setIcon(0, make_step_icon(kind));
  QFont font;
  font.setStrikeOut(state == StepState::kReverted);
  font.setItalic(state == StepState::kUndone);
  item.setFont(0, font);
  item.setData(0, Qt::ForegroundRole,
               state >= StepState::kReverted ? QVariant(get_theme_color(Status::kToDo)) : QVariant());
  item.setIcon(kRevertColumn, state == StepState::kActive ? make_icon("remove") : QIcon());
  item.setToolTip(kRevertColumn, state == StepState::kActive
                                     ? HistoryPanel::tr("Revert this edit, and keep the later ones")
                                     : QString());
}

}  // namespace

HistoryPanel::HistoryPanel(Controller& controller) : controller_(controller) {
  setColumnCount(2);
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setMouseTracking(true);
  setFocusPolicy(Qt::NoFocus);
  setAccessibleName(tr("History"));
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  header()->resizeSection(kRevertColumn, 28);
  connect(this, &QTreeWidget::clicked, this, [this](const QModelIndex& index) {
    if (controller_.is_switching()) return;
    const bool should_revert = index.column() == kRevertColumn && find_active_edit(index.row());
    controller_.submit_request(should_revert ? Action(Retract{index.row()}) : Action(GoTo{index.row()}));
  });
  connect(this, &QTreeWidget::entered, this,
          [this](const QModelIndex& index) { Q_EMIT edit_hovered(find_active_edit(index.row())); });
  connect(this, &QTreeWidget::viewportEntered, this, [this] { Q_EMIT edit_hovered(nullptr); });
  connect(&controller, &Controller::state_changed, this, &HistoryPanel::update_rows);
}

std::shared_ptr<const EditRecord> HistoryPanel::find_active_edit(int step) const {
  if (!scene_ || get_step_state(*scene_, step) != StepState::kActive) return nullptr;
  return *std::ranges::find(scene_->snapshot.edits, step, &EditRecord::step);
}

void HistoryPanel::leaveEvent(QEvent* /*event*/) { Q_EMIT edit_hovered(nullptr); }

void HistoryPanel::update_rows() {
  const bool is_new_scene = std::exchange(scene_, controller_.scene()) != controller_.scene();
  const int step_count = scene_ ? static_cast<int>(scene_->timeline.steps.size()) : 0;
  while (topLevelItemCount() > step_count) delete takeTopLevelItem(topLevelItemCount() - 1);
  for (int step = 0; is_new_scene && step < step_count; ++step) {
    QTreeWidgetItem* item = step < topLevelItemCount() ? topLevelItem(step) : new QTreeWidgetItem(this);
    update_step_item(*item, *scene_, step);
  }
  if (scene_ && controller_.pending_requests().empty()) setCurrentItem(topLevelItem(scene_->timeline.position));
}

}  // namespace whittle::ui
