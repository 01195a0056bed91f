#include "ui/room/room_page.h"

#include <QLabel>
#include <QSlider>
#include <QSplitter>
#include <QToolBar>
#include <QVBoxLayout>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/formats/notices.h"
#include "ui/display_text.h"
#include "ui/image_conversion.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr double kDefaultRoomElevation = 40 * kDegree;
constexpr std::array kRoomActionIds{"guess-all", "boxes", "tints", "shapes", "scan", "plan", "deselect"};

}  // namespace

RoomPage::RoomPage(Controller& controller, ActionRegistry& actions, QMenu& menu)
    : controller_(controller),
      actions_(actions),
      room_view_(new RoomView(render_thread_, orbit_camera_)),
      frame_view_(new RoomView(render_thread_, photo_camera_)),
      entry_list_(new EntryList),
      frame_panel_(new QWidget),
      frame_slider_(new QSlider(Qt::Horizontal)),
      frame_caption_(new QLabel) {
  loader_pool_.setMaxThreadCount(1);
  add_commands(menu);
  build_layout();
  for (const RoomView* view : {room_view_, frame_view_}) {
    connect(view, &RoomView::gesture_finished, this, [this](const Gesture& gesture, Qt::KeyboardModifiers modifiers) {
      selection_.apply_gesture(
          gesture, modifiers,
          actions_["shapes"]->isChecked() ? controller_.project_state().room_objects : std::vector<RoomObjectMesh>());
    });
    connect(view, &RoomView::double_clicked, this, &RoomPage::annotate_selection);
  }
  connect(entry_list_, &EntryList::entries_selected, &selection_, &RoomSelection::select_entries);
  connect(entry_list_, &QListWidget::doubleClicked, this, &RoomPage::annotate_selection);
  connect(frame_slider_, &QSlider::valueChanged, this, &RoomPage::load_frame_async);
  connect(&selection_, &RoomSelection::selection_changed, this, &RoomPage::handle_selection_changed);
  connect(&controller, &Controller::request_succeeded, this, &RoomPage::select_result);
  connect(&controller, &Controller::state_changed, this, &RoomPage::sync_with_controller);
  connect(actions["fit"], &QAction::triggered, this, [this] { fit_view(kDefaultRoomElevation); });
  update_actions();
}

RoomPage::~RoomPage() { qDeleteAll(QList<QWidget*>{room_view_, frame_view_}); }

void RoomPage::add_commands(QMenu& menu) {
  actions_.add_action(
      menu, "annotate", tr("&Annotate"), "Return; Enter", [this] { annotate_selection(); },
      tr("Open the selected item or object for editing"));
  actions_.add_action(menu, "deselect", tr("Clear selectio&n"), "Esc", [this] { selection_.clear(); });
  actions_.add_action(
      menu, "guess-all", tr("Predict a&ll"), "Ctrl+G",
      [this] { controller_.predict_in_background(scene_->dataset->items()); },
      tr("Compute the initial prediction of every item in the background"));
  add_editing_commands(menu);
  menu.addSeparator();
  actions_
      .add_toggle(
          menu, "boxes", tr("&Box"), "", false,
          [this](bool is_checked) {
            for (RoomView* view : {room_view_, frame_view_}) view->set_box_selection(is_checked);
          },
          tr("Select with a box instead of a lasso"))
      ->setIcon(make_icon("box"));
  const auto add_toggle = [&](const QString& id, const QString& text, const QString& shortcut, bool is_checked,
                              const QString& tooltip) {
    return actions_.add_toggle(menu, id, text, shortcut, is_checked, [this](bool /*on*/) { update_views(); }, tooltip);
  };
  add_toggle("tints", tr("&Instances"), "I", true, tr("Color the scan by instance"));
  add_toggle("shapes", tr("S&hapes"), "", true, tr("Show the objects' shapes in the room"))
      ->setIcon(make_icon("blank"));
  add_toggle("scan", tr("S&can"), "", true, tr("Show the measured points"))->setIcon(make_icon("cloud"));
  actions_.add_action(
      menu, "plan", tr("Top &view"), "U", [this] { fit_view(kPi / 2); },
      tr("View the room from above, for lasso selection"));
}

void RoomPage::add_editing_commands(QMenu& menu) {
  actions_.add_action(
      menu, "split", tr("S&plit"), "Ctrl+K", [this] { controller_.submit_request(SplitEntry{selection_.entries()}); },
      tr("Divide the selected item or object into separate objects, and keep its edits"));
  actions_.add_action(
      menu, "merge", tr("Mer&ge"), "Ctrl+J", [this] { controller_.submit_request(MergeEntries{selection_.entries()}); },
      tr("Join the selected items and objects into one object, and keep their edits"));
  actions_.add_action(
      menu, "copy-shape", tr("Cop&y shape"), "Ctrl+C",
      [this] {
        copy_source_id_ = selection_.entries().objects.front();
        update_actions();
      },
      tr("Choose the selected object's shape for pasting"));
  actions_.add_action(
      menu, "paste-shape", tr("Pas&te shape"), "Ctrl+V",
      [this] {
        const RoomEntries targets = selection_.entries();
        controller_.submit_request(Select{copy_source_id_});
        controller_.submit_request(CopyShape{.onto = targets.objects, .items = targets.items});
      },
      tr("Fit the copied shape to each selected item and object"));
}

void RoomPage::build_layout() {
  auto* tool_bar = new QToolBar;
  tool_bar->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  tool_bar->setIconSize({22, 22});
  for (const QStringList& ids : {QStringList{"save", "export-scene"},
                                 {"annotate", "guess-all"},
                                 {"split", "merge"},
                                 {"boxes", "plan"},
                                 {"tints", "shapes", "scan"}}) {
    for (const QString& id : ids) tool_bar->addAction(actions_[id]);
    tool_bar->addSeparator();
  }
  auto* help_label = new QLabel(tr("  Click or lasso. Shift adds, Ctrl subtracts, Return applies."));
  help_label->setMinimumWidth(1);
  tool_bar->addWidget(help_label);
  frame_caption_->setTextFormat(Qt::PlainText);
  frame_caption_->setWordWrap(true);
  frame_slider_->setAccessibleName(tr("Frame"));
  auto* column = new QVBoxLayout(frame_panel_);
  column->setContentsMargins(0, 0, 4, 4);
  column->addWidget(frame_view_, 1);
  column->addWidget(frame_slider_);
  column->addWidget(frame_caption_);
  auto* splitter = new QSplitter;
  for (QWidget* widget : std::initializer_list<QWidget*>{entry_list_, room_view_, frame_panel_})
    splitter->addWidget(widget);
  splitter->setSizes({2200, 4800, 3000});
  splitter->setChildrenCollapsible(false);
  entry_list_->setMaximumWidth(240);
  auto* page_layout = new QVBoxLayout(this);
  page_layout->setContentsMargins(0, 0, 0, 0);
  page_layout->setSpacing(0);
  page_layout->addWidget(tool_bar);
  page_layout->addWidget(splitter, 1);
}

void RoomPage::start_frame_preview(const DatasetSource& source) {
  is_loading_room_ = true;
  scene_.reset();
  entry_list_->clear_room();
  selection_.clear();
  set_frame_sequence(nullptr);
  loader_pool_.start([this, source] {
    const NoticeCollector collector;  // Logs each notice once, not once for each frame.
    try {
      QMetaObject::invokeMethod(this, [this, frame_sequence = open_frame_sequence(source)] {
        if (is_loading_room_) set_frame_sequence(frame_sequence);
      });
    } catch (const std::exception&) {
      return;  // The request that opens the room reports the error.
    }
  });
}

void RoomPage::sync_with_controller() {
  is_loading_room_ = is_loading_room_ && std::ranges::any_of(controller_.pending_requests(), is_one_of<DatasetSource>);
  if (!is_loading_room_ && scene_ != controller_.project_state().room) {
    scene_.reset();
    entry_list_->clear_room();
    scene_ = controller_.project_state().room;
    copy_source_id_ = 0;
    selection_.clear();
    set_frame_sequence(scene_ ? scene_->room().frame_sequence : nullptr);
    fit_view(kDefaultRoomElevation);
  }
  const auto is_removed = [this](int id) {
    return !std::ranges::contains(controller_.project_state().room_objects, id, &RoomObjectMesh::object_id);
  };
  if (is_removed(copy_source_id_)) copy_source_id_ = 0;
  if (std::ranges::any_of(selection_.entries().objects, is_removed)) selection_.clear();
  update_views();
}

void RoomPage::set_frame_sequence(std::shared_ptr<const FrameSequence> frame_sequence) {
  frame_sequence_ = std::move(frame_sequence);
  frame_panel_->setVisible(frame_sequence_ != nullptr);
  has_frame_image_ = has_frame_image_ && frame_sequence_;
  if (!frame_sequence_) return;
  frame_slider_->setRange(0, frame_sequence_->size() - 1);
  frame_slider_->setPageStep(std::max(frame_sequence_->size() / 20, 1));
  load_frame_async();
}

void RoomPage::load_frame_async() {
  if (!frame_sequence_) return;
  loader_pool_.clear();
  loader_pool_.start([this, frame_sequence = frame_sequence_, index = frame_slider_->value()] {
    QImage image;
    View view;
    bool has_pose = false;
    QString caption = tr("Frame %L1 (%L2 total)").arg(index).arg(frame_sequence->size());
    try {
      const DepthFrame frame = frame_sequence->load_rgbd_frame(index);
      image = to_qimage(frame);
      view = frame.view();
      has_pose = frame_sequence->get_pose(index).has_value();
      if (!has_pose) caption += tr(": tracking was lost");
    } catch (const std::exception& error) {
      caption = format_error_message(error.what());
    }
    QMetaObject::invokeMethod(this, [=, this] {
      if (frame_sequence != frame_sequence_) return;
      photo_camera_.fit_to_photo(view, image.size().expandedTo({1, 1}));
      frame_caption_->setText(caption);
      has_frame_image_ = !image.isNull();
      frame_has_pose_ = has_pose;
      frame_view_->set_photo(image);
      update_views();
    });
  });
}

// A single selected object becomes the current one, so that the Object menu and Export apply to it.
void RoomPage::handle_selection_changed() {
  const std::vector<int>& object_ids = selection_.entries().objects;
  if (object_ids != selected_objects_) {
    selected_objects_ = object_ids;
    const std::optional<ObjectInfo>& current_object = controller_.project_state().current_object;
    if (object_ids.size() == 1 &&
        (controller_.is_switching() || !current_object || current_object->id != object_ids.front()))
      controller_.submit_request(Select{object_ids.front()});
    Q_EMIT objects_selected(selected_objects_);
  }
  update_views();
}

void RoomPage::select_result(const Request& request, const Answer& response) {
  if (!isVisible()) return;
  if (is_one_of<SplitEntry, MergeEntries>(request)) selection_.select_entries({.objects = response.objects});
  // The current object was changed from elsewhere, such as the Objects panel.
  const auto* select = std::get_if<Select>(&request);
  if (select != nullptr && controller_.pending_requests().empty() && selection_.entries().objects.size() <= 1 &&
      selection_.entries().items.empty() && !selection_.has_gestures()) {
    selection_.select_entries({.objects = {select->object}});
  }
}

void RoomPage::update_actions() {
  const bool is_ready = isVisible() && scene_;
  for (const char* id : kRoomActionIds) actions_[id]->setEnabled(is_ready);
  const RoomEntries& entries = selection_.entries();
  const bool is_idle = is_ready && std::ranges::all_of(controller_.pending_requests(), is_one_of<Select, Describe>);
  const bool has_unmodified_entries = is_idle && !selection_.has_gestures() && entries.size() > 0;
  actions_["annotate"]->setEnabled(is_idle && selection_.make_open_request());
  actions_["split"]->setEnabled(has_unmodified_entries && entries.size() == 1);
  actions_["merge"]->setEnabled(has_unmodified_entries && entries.size() > 1);
  actions_["copy-shape"]->setEnabled(has_unmodified_entries && entries.objects.size() == 1 && entries.items.empty());
  actions_["paste-shape"]->setEnabled(has_unmodified_entries && copy_source_id_ != 0 &&
                                      !std::ranges::contains(entries.objects, copy_source_id_));
}

void RoomPage::update_views() {
  update_actions();
  if (!isVisible()) return;
  const ProjectViewState& project_state = controller_.project_state();
  RoomRenderRequest render_request;
  render_request.scene = scene_;
  if (scene_ && scene_ == project_state.room) entry_list_->show_room(project_state, selection_.entries());
  if (actions_["shapes"]->isChecked()) render_request.room_objects = project_state.room_objects;
  render_request.selected_object_ids = selection_.entries().objects;
  // While an object's points are being edited, they are shown in place of its shape.
  if (selection_.has_gestures()) {
    std::erase_if(render_request.room_objects, [&](const RoomObjectMesh& room_object) {
      return std::ranges::contains(render_request.selected_object_ids, room_object.object_id);
    });
  }
  render_request.selected_points = selection_.points();
  render_request.ground_truth_meshes = project_state.ground_truth_meshes;
  render_request.has_instance_colors = actions_["tints"]->isChecked();
  render_request.is_scan_visible = actions_["scan"]->isChecked();
  room_view_->set_render_request(render_request);
  render_request.is_scan_visible = false;
  frame_view_->set_render_request(has_frame_image_ && frame_has_pose_ ? render_request : RoomRenderRequest());
}

// Views the room from behind the first camera, if there is one, so that both views have the same orientation.
void RoomPage::fit_view(double elevation) {
  if (!scene_) return;
  const Eigen::Isometry3d& world_from_room = scene_->world_from_room();
  double azimuth = -55 * kDegree;
  if (scene_->room().frame_sequence) {
    const Eigen::Vector3d backward_direction =
        world_from_room.linear().transpose() *
        scene_->room().frame_sequence->get_pose(0).value_or(Eigen::Isometry3d::Identity()).linear() *
        -Eigen::Vector3d::UnitZ();
    azimuth = std::atan2(backward_direction.y(), backward_direction.x());
  }
  if (elevation == kPi / 2) azimuth = std::round(azimuth / (kPi / 2)) * (kPi / 2);
  orbit_camera_.fit_to_box(world_from_room, scene_->scan_bounds, {azimuth, elevation});
  room_view_->request_render();
}

void RoomPage::annotate_selection() {
  const std::optional<Request> request = selection_.make_open_request();
  if (!request || !actions_["annotate"]->isEnabled()) return;
  controller_.submit_request(*request);
  selection_.clear();
  if (is_one_of<Select>(*request)) Q_EMIT annotation_requested();
}

}  // namespace whittle::ui
