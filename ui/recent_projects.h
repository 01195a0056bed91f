#pragma once

#include <QSettings>
#include <QStringList>

namespace whittle::ui {

/// Returns the paths of the recently used projects, newest first.
[[nodiscard]] inline QStringList get_recent_projects() { return QSettings().value("recent").toStringList(); }

inline void add_recent_project(const QString& path) {
  QStringList paths = get_recent_projects();
  paths.removeAll(path);
  paths.prepend(path);
  QSettings().setValue("recent", paths.mid(0, 10));
}

}  // namespace whittle::ui
