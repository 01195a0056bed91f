#pragma once

#include <QWidget>

#include "core/input/model_store.h"

namespace whittle::ui {

/// Prompts to download the `models` that `store` lacks, if it permits downloads, and fetches them with a progress bar.
void prompt_model_download(QWidget& parent, const ModelStore& store, std::vector<HubModel> models);

}  // namespace whittle::ui
