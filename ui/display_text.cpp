#include "ui/display_text.h"

#include <QFileInfo>
#include <QObject>

namespace whittle::ui {

QString get_display_name(Status status) {
  const std::array names{QObject::tr("To do"), QObject::tr("In progress"), QObject::tr("Done"), QObject::tr("Flagged"),
                         QObject::tr("Approved")};
  return names[static_cast<int>(status)];
}

QString get_display_name(StepKind kind) {
  const std::array names{QObject::tr("Initial prediction"),
                         QObject::tr("Add"),
                         QObject::tr("Erase"),
                         QObject::tr("Scoop"),
                         QObject::tr("Strokes"),
                         QObject::tr("Drag"),
                         QObject::tr("Remove island"),
                         QObject::tr("Apply queued strokes"),
                         QObject::tr("Revert edit"),
                         QObject::tr("Edit mask"),
                         QObject::tr("Start from a mesh"),
                         QObject::tr("Transform"),
                         QObject::tr("Set real size"),
                         QObject::tr("Edit points"),
                         QObject::tr("Make symmetric"),
                         QObject::tr("Section"),
                         QObject::tr("Box or cylinder"),
                         QObject::tr("Cut by a plane"),
                         QObject::tr("Push or pull"),
                         QObject::tr("Brush or rod"),
                         QObject::tr("Set front"),
                         QObject::tr("Correct lens and tilt"),
                         QObject::tr("Finish")};
  static_assert(std::tuple_size_v<decltype(names)> == kStepKindCount);
  return names[static_cast<int>(kind)];
}

QString get_object_title(const ObjectInfo& object) {
  if (!object.label.empty()) return QString::fromStdString(object.label).simplified();
  if (object.dataset_location && object.dataset_location->world_from_room)
    return QObject::tr("Object %1").arg(object.id);
  return QFileInfo(QString::fromStdString(object.origin)).fileName();
}

QString format_length(double length_m) {
  if (length_m < 0.00995) return QObject::tr("%L1 mm").arg(1000 * length_m, 0, 'g', 2);
  if (length_m < 0.995) return QObject::tr("%L1 cm").arg(100 * length_m, 0, 'g', 2);
  return QObject::tr("%L1 m").arg(std::round(100 * length_m) / 100);
}

QString format_error_message(const QString& message) {
  // A file name keeps its case.
  const QString first_token = message.section(' ', 0, 0);
  const bool is_alphabetic = std::ranges::all_of(first_token, [](QChar c) { return c.isLetter(); });
  return (is_alphabetic ? message.left(1).toUpper() + message.mid(1) : message) + '.';
}

}  // namespace whittle::ui
