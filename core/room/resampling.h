#pragma once

#include "core/room/room.h"

namespace whittle {

/// Sets missing normals of `input.cloud` from its faces, and appends points on the faces that are too large for their
/// corners to represent. A new point belongs to the instance of its face's nearest corner. Existing points keep their
/// indices. Does nothing if `input` has no faces.
void resample_faces(RoomInput& input);

}  // namespace whittle
