#pragma once

#include <QAbstractListModel>
#include <QIcon>

#include "core/project/object_info.h"

namespace whittle::ui {

[[nodiscard]] QPixmap tint_thumbnail(const Thumbnail& thumbnail, const QColor& color);
/// Returns the thumbnail of `object` with a dot in the color of its status.
[[nodiscard]] QIcon make_object_icon(const ObjectInfo& object);

/// A list model with one row per object of a project.
class ObjectList : public QAbstractListModel {
  Q_OBJECT

 public:
  static constexpr int kIdRole = Qt::UserRole;
  static constexpr int kIsLockedRole = Qt::UserRole + 1;

  void set_objects(const std::vector<ObjectInfo>& objects);
  [[nodiscard]] QModelIndex find_object_index(int id) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

 private:
  std::vector<ObjectInfo> objects_;
};

}  // namespace whittle::ui
