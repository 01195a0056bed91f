#include "ui/panels/object_list.h"

#include <QPainter>

#include "ui/display_text.h"
#include "ui/theme.h"
#include "ui/view/display_options.h"

namespace whittle::ui {

QPixmap tint_thumbnail(const Thumbnail& thumbnail, const QColor& color) {
  QImage indexed_image(thumbnail.pixels.data(), thumbnail.width, thumbnail.height, thumbnail.width,
                       QImage::Format_Indexed8);
  QList<QRgb> color_table{0};
  for (int intensity = 1; intensity < 256; ++intensity) color_table << color.darker(100 * 240 / intensity).rgb();
  indexed_image.setColorTable(color_table);
  return QPixmap::fromImage(indexed_image.convertToFormat(QImage::Format_ARGB32_Premultiplied));
}

QIcon make_object_icon(const ObjectInfo& object) {
  QPixmap pixmap = tint_thumbnail(*object.thumbnail, get_color_ramp(ColorMode::kUniform).front());
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(get_theme_color(object.status));
  painter.drawEllipse(kThumbnailSize - 17, kThumbnailSize - 17, 16, 16);
  painter.end();
  return pixmap;
}

void ObjectList::set_objects(const std::vector<ObjectInfo>& objects) {
  if (!std::ranges::equal(objects, objects_, {}, &ObjectInfo::id, &ObjectInfo::id)) {
    beginResetModel();
    objects_ = objects;
    endResetModel();
    return;
  }
  for (int row = 0; row < std::ssize(objects); ++row) {
    // An object that changes in any way gets a new thumbnail.
    if (objects[row].thumbnail == objects_[row].thumbnail) continue;
    objects_[row] = objects[row];
    Q_EMIT dataChanged(index(row), index(row));
  }
}

QModelIndex ObjectList::find_object_index(int id) const {
  return index(static_cast<int>(std::ranges::find(objects_, id, &ObjectInfo::id) - objects_.begin()));
}

int ObjectList::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(objects_.size());
}

QVariant ObjectList::data(const QModelIndex& index, int role) const {
  const ObjectInfo& object = objects_[index.row()];
  switch (role) {
    case Qt::DisplayRole:
      return QString("%1\n#%2 · %3")
          .arg(get_object_title(object), QString::number(object.id), get_display_name(object.status));
    case Qt::DecorationRole:
      return make_object_icon(object);
    case Qt::ToolTipRole:
      return tr("<p>%1</p><p>%2 strokes, %3 drags, %4 minutes</p>")
          .arg(QString::fromStdString(object.origin).toHtmlEscaped(), QString::number(object.stroke_count),
               QString::number(object.drag_count), QString::number(std::lround(object.elapsed_seconds / 60)));
    case kIdRole:
      return object.id;
    case kIsLockedRole:
      return is_locked(object.status);
    default:
      return {};
  }
}

}  // namespace whittle::ui
