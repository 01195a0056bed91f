#pragma once

// The request handlers that edit or query the current object.

#include "core/io/answer.h"
#include "core/io/requests.h"
#include "core/io/workspace.h"

namespace whittle {

void handle_action(const Action& action, Workspace& workspace, const Progress& progress);
void handle_mirror(const Mirror& request, Workspace& workspace);
void handle_start_from(const StartFrom& request, Workspace& workspace, const Progress& progress);
[[nodiscard]] Answer handle_suggest(const Suggest& request, Workspace& workspace);

}  // namespace whittle
