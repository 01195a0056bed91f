#pragma once

// Reads and writes the rows of an object, except its snapshots. Call each function inside a database transaction.

#include "core/annotation/annotation.h"
#include "core/project/detail/database.h"
#include "core/project/inputs.h"
#include "core/project/object_info.h"

namespace whittle {

/// Returns all objects, sorted by id. Skips a corrupt row with a notice; throws `CorruptDataError` if all are corrupt.
[[nodiscard]] std::vector<ObjectInfo> read_object_infos(const ProjectDatabase& database);
[[nodiscard]] ObjectInfo read_object_info(const ProjectDatabase& database, int object_id);
[[nodiscard]] Timeline read_timeline(const ProjectDatabase& database, int object_id);
[[nodiscard]] std::optional<Plane> read_mirror(const ProjectDatabase& database, int object_id);
/// Returns the inputs of `object_id`, or of all objects if it is `std::nullopt`.
[[nodiscard]] std::vector<InputPath> read_inputs(const ProjectDatabase& database, std::optional<int> object_id);
/// Returns the dimension that the user specified at `step_index`, if one is recorded.
[[nodiscard]] std::optional<Side> read_measured_side(const ProjectDatabase& database, int object_id, int step_index);

/// Returns the id of the new object.
[[nodiscard]] int insert_object_row(const ProjectDatabase& database, const Provenance& provenance);
/// Makes `step_index` the current step, and stores `thumbnail` and the bounds of `mesh`.
void write_current_step(const ProjectDatabase& database, int object_id, int step_index, const Thumbnail& thumbnail,
                        const Mesh& mesh);
/// Adds the strokes or drag of the new step `step_index` to the object's counts, and marks a to-do object as in
/// progress. `edits` are the edits in effect after that step.
void update_edit_counts(const ProjectDatabase& database, int object_id, int step_index, const Edits& edits);
void write_mirror(const ProjectDatabase& database, int object_id, const std::optional<Plane>& mirror);
void write_input(const ProjectDatabase& database, int object_id, const InputPath& input);
void write_measured_side(const ProjectDatabase& database, int object_id, int step_index, Side side);

}  // namespace whittle
