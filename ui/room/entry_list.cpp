#include "ui/room/entry_list.h"

#include <QScrollBar>

#include "ui/display_text.h"
#include "ui/panels/object_list.h"

namespace whittle::ui {
namespace {

constexpr int kObjectRole = Qt::UserRole;  // 0 for an item.
constexpr int kItemRole = Qt::UserRole + 1;

QString format_size(const Eigen::Vector3d& size_m) {
  return EntryList::tr("%L1 × %L2 × %L3 m")
      .arg(size_m.x(), 0, 'f', 2)
      .arg(size_m.y(), 0, 'f', 2)
      .arg(size_m.z(), 0, 'f', 2);
}

}  // namespace

EntryList::EntryList() {
  setAccessibleName(tr("Objects and items of the room"));
  setToolTip(tr("Sizes are length × width × height"));
  setUniformItemSizes(true);
  setIconSize({44, 44});
  setSelectionMode(ExtendedSelection);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // `currentRowChanged` is not used, because the list sets the current row itself when it receives focus.
  connect(this, &QListWidget::itemSelectionChanged, this, [this] {
    RoomEntries entries;
    for (const QListWidgetItem* row : selectedItems()) {
      if (const int object_id = row->data(kObjectRole).toInt(); object_id != 0) {
        entries.objects.push_back(object_id);
      } else {
        entries.items.push_back(row->data(kItemRole).toString().toStdString());
      }
    }
    Q_EMIT entries_selected(entries);
  });
}

void EntryList::clear_room() {
  const QSignalBlocker signal_blocker(this);
  scene_.reset();
  clear();
}

void EntryList::fill_rows(const ProjectViewState& project_state) {
  const int scroll_position = verticalScrollBar()->value();
  clear();
  for (const RoomObjectMesh& room_object : project_state.room_objects) {
    if (room_object.surface_points->empty()) continue;  // The object was merged into another.
    const ObjectInfo& object = *std::ranges::find(project_state.objects, room_object.object_id, &ObjectInfo::id);
    const QString size_text = format_size(compute_upright_size(scene_->room(), room_object.mesh->vertices));
    auto* row =
        new QListWidgetItem(make_object_icon(object), QString("%1\n%2").arg(get_object_title(object), size_text), this);
    row->setData(kObjectRole, object.id);
  }
  for (const DatasetItem& item : scene_->dataset->items()) {
    if (project_state.annotated_item_keys.contains(item.key)) continue;
    const RoomScene::ItemPreview& preview = scene_->previews.at(item.key);
    const QString key = QString::fromStdString(item.key);
    const QString name = item.label.empty()
                             ? tr("Item %1").arg(key)
                             : tr("%1 (item %2)").arg(QString::fromStdString(item.label).simplified(), key);
    auto* row = new QListWidgetItem(tint_thumbnail(preview.thumbnail, get_instance_color(key.toInt())),
                                    QString("%1\n%2").arg(name, format_size(preview.size_m)), this);
    row->setData(kItemRole, key);
  }
  verticalScrollBar()->setValue(scroll_position);
}

void EntryList::show_room(const ProjectViewState& project_state, const RoomEntries& selected_entries) {
  const QSignalBlocker signal_blocker(this);
  std::vector<std::shared_ptr<const Thumbnail>> thumbnails(project_state.objects.size());
  std::ranges::transform(project_state.objects, thumbnails.begin(), &ObjectInfo::thumbnail);
  if (scene_ != project_state.room || thumbnails != thumbnails_) {
    scene_ = project_state.room;
    thumbnails_ = std::move(thumbnails);
    fill_rows(project_state);
  }
  for (int index = 0; index < count(); ++index) {
    QListWidgetItem* row = item(index);
    const bool is_selected =
        std::ranges::contains(selected_entries.objects, row->data(kObjectRole).toInt()) ||
        std::ranges::contains(selected_entries.items, row->data(kItemRole).toString().toStdString());
    if (is_selected == row->isSelected()) continue;
    row->setSelected(is_selected);
    if (is_selected) scrollToItem(row);
  }
}

}  // namespace whittle::ui
