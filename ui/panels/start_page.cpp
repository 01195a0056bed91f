#include "ui/panels/start_page.h"

#include <QDateTime>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/base/errors.h"
#include "core/project/drafts.h"
#include "ui/dialogs/form_helpers.h"
#include "ui/recent_projects.h"
#include "ui/theme.h"

namespace whittle::ui {
namespace {

constexpr int kStartPageWidthPx = 764;
constexpr std::size_t kMaxListedDraftCount = 5;  // Older drafts appear as the listed ones are saved or discarded.

QLabel* make_heading_label(const QString& text, double font_scale) {
  auto* label = new QLabel(text);
  QFont font = label->font();
  font.setPointSizeF(font_scale * font.pointSizeF());
  font.setBold(true);
  label->setFont(font);
  return label;
}

QPushButton* make_project_button(const QString& text) {
  auto* button = new QPushButton(make_icon("load"), QString());
  button->setText(button->fontMetrics().elidedText(text, Qt::ElideMiddle, kStartPageWidthPx - 140).replace('&', "&&"));
  button->setStyleSheet("text-align: left; padding: 5px");
  return button;
}

}  // namespace

StartPage::StartPage(Controller& controller, const ActionRegistry& actions, std::filesystem::path drafts_directory)
    : controller_(controller), drafts_directory_(std::move(drafts_directory)), project_list_layout_(new QVBoxLayout) {
  auto* import_buttons = new QHBoxLayout;
  for (const char* id : {"photo", "frame", "cloud", "dataset", "blank", "sample", "load"}) {
    auto* button = new QToolButton;
    button->setDefaultAction(actions[id]);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setIconSize({40, 40});
    button->setFixedSize(104, 88);
    import_buttons->addWidget(button);
  }
  auto* page = new QWidget;
  page->setFixedWidth(kStartPageWidthPx + 20);
  auto* column = new QVBoxLayout(page);
  column->addWidget(make_heading_label(tr("Whittle"), 2.4));
  column->addWidget(
      new QLabel(tr("Add an object, or drop a file or directory on this window. Every edit is saved automatically.")));
  column->addSpacing(10);
  column->addLayout(import_buttons);
  column->addLayout(project_list_layout_);
  (new QVBoxLayout(this))->addWidget(page, 0, Qt::AlignCenter);
  connect(&controller, &Controller::object_switched, this, [this] {
    if (!controller_.scene() && isVisible()) update_project_list();
  });
}

void StartPage::showEvent(QShowEvent* /*event*/) { update_project_list(); }

void StartPage::update_project_list() {
  if (project_list_ != nullptr) project_list_->deleteLater();
  project_list_ = new QWidget;
  project_list_layout_->addWidget(project_list_);
  auto* column = new QVBoxLayout(project_list_);
  column->setContentsMargins(0, 12, 0, 0);
  const auto connect_load_button = [this](QPushButton* button, const std::filesystem::path& path) {
    connect(button, &QPushButton::clicked, this, [this, path] { controller_.submit_request(Load{path}); });
    return button;
  };
  std::vector<Draft> drafts = find_drafts(drafts_directory_);
  drafts.resize(std::min(drafts.size(), kMaxListedDraftCount));
  if (!drafts.empty()) column->addWidget(make_heading_label(tr("Unsaved drafts"), 1.15));
  for (const Draft& draft : drafts) {
    const QString modified_time = locale().toString(QFileInfo(draft.path).lastModified(), QLocale::ShortFormat);
    QPushButton* resume_button = make_project_button(
        draft.object_count == 1
            ? tr("Resume draft with 1 object from %1").arg(modified_time)
            : tr("Resume draft with %1 objects from %2").arg(draft.object_count).arg(modified_time));
    resume_button->setObjectName("draft");
    auto* discard_button = new QPushButton(tr("Discard…"));
    connect(discard_button, &QPushButton::clicked, this, [this, path = draft.path] { prompt_discard_draft(path); });
    auto* row = new QHBoxLayout;
    row->addWidget(connect_load_button(resume_button, draft.path), 1);
    row->addWidget(discard_button);
    column->addLayout(row);
  }
  const QStringList recent_paths = get_recent_projects();
  if (!recent_paths.empty()) column->addWidget(make_heading_label(tr("Recent projects"), 1.15));
  for (const QString& path : recent_paths.mid(0, 6))
    column->addWidget(connect_load_button(make_project_button(path), path.toStdString()));
}

void StartPage::prompt_discard_draft(const std::filesystem::path& draft_path) {
  if (!prompt_confirmation(*this, tr("Discard"), tr("Discard this draft? This cannot be undone."),
                           QMessageBox::Discard))
    return;
  try {
    delete_draft(draft_path);
  } catch (const InputError& error) {
    show_error(*this, error.what());
  }
  update_project_list();
}

}  // namespace whittle::ui
