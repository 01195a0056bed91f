#pragma once

// The request handlers that open and save projects, and that add, remove and describe objects.

#include "core/io/dataset_context.h"
#include "core/io/photo_context.h"
#include "core/io/requests.h"
#include "core/io/workspace.h"

namespace whittle {

void handle_new_project(Workspace& workspace, DatasetContext& datasets);
void handle_save(const Save& request, Workspace& workspace, const Progress& progress);
void handle_load(const Load& request, Workspace& workspace, DatasetContext& datasets);
void handle_source(const Source& source, Workspace& workspace, const Progress& progress);
void handle_beside(const Beside& request, Workspace& workspace, PhotoContext& photos, const Progress& progress);
void handle_select(Select request, Workspace& workspace);
void handle_remove(Remove request, Workspace& workspace);
void handle_describe(const Describe& request, Workspace& workspace, const Progress& progress);
void handle_spend(Spend request, Workspace& workspace);

}  // namespace whittle
