#pragma once

// The request handlers for photos.

#include "core/io/answer.h"
#include "core/io/dataset_context.h"
#include "core/io/photo_context.h"
#include "core/io/photo_requests.h"
#include "core/io/workspace.h"

namespace whittle {

void handle_photo_source(const PhotoSource& source, Workspace& workspace, PhotoContext& photos,
                         const Progress& progress);
[[nodiscard]] Answer handle_segment(const Segment& request, Workspace& workspace, const DatasetContext& datasets,
                                    PhotoContext& photos);
[[nodiscard]] Answer handle_start_from_category(const StartFromCategory& request, Workspace& workspace,
                                                const PhotoContext& photos, const Progress& progress);
[[nodiscard]] Answer handle_retrieve(const Retrieve& request, Workspace& workspace, PhotoContext& photos,
                                     const Progress& progress);
void handle_place_object(const PlaceObject& request, Workspace& workspace, const DatasetContext& datasets,
                         const Progress& progress);

}  // namespace whittle
