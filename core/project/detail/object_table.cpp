#include "core/project/detail/object_table.h"

#include <format>

#include "core/datasets/detail/dataset_json.h"
#include "core/formats/detail/json_files.h"
#include "core/formats/notices.h"
#include "core/project/detail/edit_json.h"
#include "core/project/detail/serialization.h"

namespace whittle {
namespace {

constexpr auto kSelectObjectsSql =
    "SELECT id, origin, label, note, status, seconds, strokes, drags, thumbnail, dataset, item, fields, box "
    "FROM objects LEFT JOIN places ON object = id ";

void read_dataset_location(const SQLite::Statement& row, ObjectInfo& object) try {
  const Json json = parse_stored_json(row.getColumn(11).getString());
  const JsonField fields(json, "a dataset location");
  DatasetLocation location{.dataset_name = row.getColumn(9).getString(),
                           .source = parse_dataset(fields["source"]),
                           .item_key = row.getColumn(10).getString(),
                           .world_from_room = std::nullopt};
  if (fields.has_key("room")) location.world_from_room = to_rigid_pose(parse_matrix(fields["room"]));
  object.dataset_location = std::make_shared<DatasetLocation>(std::move(location));
  const Json corners = parse_stored_json(row.getColumn(12).getString());
  for (const JsonField& corner : JsonField(corners, "a box").get_elements())
    object.mesh_bounds.extend(corner.get_vector<3>());
} catch (const Json::exception& error) {
  throw CorruptDataError(error.what());
} catch (const InputError& error) {
  throw CorruptDataError(error.what());
}

ObjectInfo parse_object_row(const SQLite::Statement& row) {
  auto thumbnail = std::make_shared<Thumbnail>(kThumbnailSize, kThumbnailSize);
  if (const std::string bytes = row.getColumn(8).getString(); bytes.size() == thumbnail->pixels.size()) {
    std::ranges::copy(bytes, thumbnail->pixels.begin());
  }
  ObjectInfo object{.id = row.getColumn(0).getInt(),
                    .origin = row.getColumn(1).getString(),
                    .label = row.getColumn(2).getString(),
                    .note = row.getColumn(3).getString(),
                    .status = parse_status(row.getColumn(4).getString()),
                    .elapsed_seconds = row.getColumn(5).getDouble(),
                    .stroke_count = row.getColumn(6).getInt(),
                    .drag_count = row.getColumn(7).getInt(),
                    .thumbnail = std::move(thumbnail),
                    .dataset_location = nullptr,
                    .mesh_bounds = {}};
  if (!row.getColumn(9).isNull()) read_dataset_location(row, object);
  return object;
}

}  // namespace

std::vector<ObjectInfo> read_object_infos(const ProjectDatabase& database) {
  std::vector<ObjectInfo> objects;
  std::string error_message;
  for (SQLite::Statement row = database.prepare_statement(std::string(kSelectObjectsSql) + "ORDER BY id");
       row.executeStep();) {
    try {
      objects.push_back(parse_object_row(row));
    } catch (const std::runtime_error& error) {
      error_message = error.what();
      report_notice(std::format("skipped object {}, which is corrupt ({})", row.getColumn(0).getInt(), error_message));
    }
  }
  if (objects.empty() && !error_message.empty()) throw CorruptDataError(error_message);
  return objects;
}

ObjectInfo read_object_info(const ProjectDatabase& database, int object_id) {
  return parse_object_row(database.query_row(std::string(kSelectObjectsSql) + "WHERE id = ?", object_id));
}

int insert_object_row(const ProjectDatabase& database, const Provenance& provenance) {
  const int object_id =
      database.insert_row("INSERT INTO objects (origin, label) VALUES (?, ?)", provenance.origin, provenance.label);
  if (const DatasetLocation* location = provenance.dataset_location.get()) {
    Json fields{{"source", to_json(location->source)}};
    if (location->world_from_room) fields["room"] = to_json(location->world_from_room->matrix());
    database
        .prepare_statement("INSERT INTO places (object, dataset, item, fields) VALUES (?, ?, ?, ?)", object_id,
                           location->dataset_name, location->item_key, serialize_json(fields))
        .exec();
  }
  return object_id;
}

void write_current_step(const ProjectDatabase& database, int object_id, int step_index, const Thumbnail& thumbnail,
                        const Mesh& mesh) {
  SQLite::Statement statement = database.prepare_statement(
      "UPDATE objects SET position = ?, thumbnail = ?3 WHERE id = ?2", step_index, object_id);
  statement.bind(3, thumbnail.pixels.data(), static_cast<int>(thumbnail.pixels.size()));
  statement.exec();
  const Eigen::AlignedBox3d box = compute_bounds(mesh.vertices);
  const Json corners = box.isEmpty() ? Json::array() : Json{to_json_array(box.min()), to_json_array(box.max())};
  database.prepare_statement("UPDATE places SET box = ? WHERE object = ?", corners.dump(), object_id).exec();
}

void update_edit_counts(const ProjectDatabase& database, int object_id, int step_index, const Edits& edits) {
  const EditOperation* operation = !edits.empty() && edits.back()->step == step_index ? &edits.back()->change : nullptr;
  std::size_t stroke_count = 0;
  if (const auto* scribble = std::get_if<Scribble>(operation)) stroke_count = scribble->strokes.size();
  if (const auto* section = std::get_if<Section>(std::get_if<ToolEdit>(operation)))
    stroke_count = section->strokes.size();
  database
      .prepare_statement(
          "UPDATE objects SET strokes = strokes + ?, drags = drags + ?, status = iif(status = ?, ?, status) WHERE id = "
          "?",
          static_cast<int>(stroke_count), std::get_if<Drag>(operation) != nullptr ? 1 : 0,
          get_status_name(Status::kToDo), get_status_name(Status::kInProgress), object_id)
      .exec();
}

Timeline read_timeline(const ProjectDatabase& database, int object_id) {
  Timeline timeline{
      .steps = {},
      .position = database.query_row("SELECT position FROM objects WHERE id = ?", object_id).getColumn(0).getInt()};
  for (SQLite::Statement row =
           database.prepare_statement("SELECT kind FROM steps WHERE object = ? ORDER BY step", object_id);
       row.executeStep();) {
    const int kind = row.getColumn(0).getInt();
    if (kind < 0 || kind >= kStepKindCount) throw CorruptDataError(std::format("unknown step kind {}", kind));
    timeline.steps.push_back(static_cast<StepKind>(kind));
  }
  if (timeline.position < 0 || timeline.position >= std::ssize(timeline.steps)) {
    throw CorruptDataError(
        std::format("step position must be in [0, {}), got {}", timeline.steps.size(), timeline.position));
  }
  return timeline;
}

std::optional<Plane> read_mirror(const ProjectDatabase& database, int object_id) {
  SQLite::Statement row = database.prepare_statement("SELECT x, y, z, offset FROM mirrors WHERE object = ?", object_id);
  if (!row.executeStep()) return std::nullopt;
  const auto read_double = [&](int column_index) { return row.getColumn(column_index).getDouble(); };
  return Plane(Eigen::Vector3d(read_double(0), read_double(1), read_double(2)), read_double(3));
}

std::vector<InputPath> read_inputs(const ProjectDatabase& database, std::optional<int> object_id) {
  std::vector<InputPath> inputs;
  SQLite::Statement row =
      object_id ? database.prepare_statement("SELECT path, stamp FROM inputs WHERE object = ?", *object_id)
                : database.prepare_statement("SELECT DISTINCT path, stamp FROM inputs");
  while (row.executeStep())
    inputs.push_back({.path = row.getColumn(0).getString(), .fingerprint = row.getColumn(1).getString()});
  return inputs;
}

void write_input(const ProjectDatabase& database, int object_id, const InputPath& input) {
  database
      .prepare_statement("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?)", object_id, input.path.string(),
                         input.fingerprint)
      .exec();
}

std::optional<Side> read_measured_side(const ProjectDatabase& database, int object_id, int step_index) {
  SQLite::Statement row =
      database.prepare_statement("SELECT side FROM measures WHERE object = ? AND step = ?", object_id, step_index);
  if (!row.executeStep()) return std::nullopt;
  const int side_index = row.getColumn(0).getInt();
  if (side_index < 0 || side_index >= std::ssize(kSideNames))
    throw CorruptDataError(std::format("measured side must be in [0, {}), got {}", std::ssize(kSideNames), side_index));
  return static_cast<Side>(side_index);
}

void write_measured_side(const ProjectDatabase& database, int object_id, int step_index, Side side) {
  database
      .prepare_statement("INSERT OR REPLACE INTO measures VALUES (?, ?, ?)", object_id, step_index,
                         static_cast<int>(side))
      .exec();
}

void write_mirror(const ProjectDatabase& database, int object_id, const std::optional<Plane>& mirror) {
  database.prepare_statement("DELETE FROM mirrors WHERE object = ?", object_id).exec();
  if (!mirror) return;
  const Eigen::Vector4d& coefficients = mirror->coeffs();
  database
      .prepare_statement("INSERT INTO mirrors VALUES (?, ?, ?, ?, ?)", object_id, coefficients[0], coefficients[1],
                         coefficients[2], coefficients[3])
      .exec();
}

}  // namespace whittle
