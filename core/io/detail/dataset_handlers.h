#pragma once

// The request handlers for datasets and rooms.

#include "core/io/answer.h"
#include "core/io/dataset_context.h"
#include "core/io/requests.h"
#include "core/io/workspace.h"

namespace whittle {

void handle_dataset_source(const DatasetSource& source, DatasetContext& datasets, const Progress& progress);
void handle_show_room(const Workspace& workspace, DatasetContext& datasets, const Progress& progress);
void handle_open_item(const OpenItem& request, Workspace& workspace, DatasetContext& datasets,
                      const Progress& progress);
void handle_pick(const Pick& request, Workspace& workspace, DatasetContext& datasets, const Progress& progress);
[[nodiscard]] Answer handle_guess_items(const GuessItems& request, Workspace& workspace, DatasetContext& datasets,
                                        const Progress& progress);
[[nodiscard]] Answer handle_copy_shape(const CopyShape& request, Workspace& workspace, DatasetContext& datasets,
                                       const Progress& progress);
void handle_compare(Compare request, const Workspace& workspace, DatasetContext& datasets, const Progress& progress);

}  // namespace whittle
