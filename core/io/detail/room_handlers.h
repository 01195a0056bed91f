#pragma once

// The request handlers that change which points of a room belong to an object.

#include "core/io/answer.h"
#include "core/io/dataset_context.h"
#include "core/io/room_requests.h"
#include "core/io/workspace.h"

namespace whittle {

void handle_edit_points(const EditPoints& request, Workspace& workspace, DatasetContext& datasets,
                        const Progress& progress);
[[nodiscard]] Answer handle_split_entry(const SplitEntry& request, Workspace& workspace, DatasetContext& datasets,
                                        const Progress& progress);
[[nodiscard]] Answer handle_merge_entries(const MergeEntries& request, Workspace& workspace, DatasetContext& datasets,
                                          const Progress& progress);

}  // namespace whittle
