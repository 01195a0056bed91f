#pragma once

// Serializes the values that snapshots share: scalar fields as JSON, and arrays compressed. Deserialization throws
// `CorruptDataError` or `InputError` for malformed data.

#include "core/annotation/snapshot.h"
#include "core/formats/detail/json_field.h"

namespace whittle {

struct SerializedBlob {
  Json fields = Json::object();
  std::string arrays;
};

[[nodiscard]] SerializedBlob serialize_blob(const Observation& observation);
[[nodiscard]] SerializedBlob serialize_blob(const SdfVolume& volume);
[[nodiscard]] SerializedBlob serialize_blob(const HalfResolutionVolume& volume);
[[nodiscard]] SerializedBlob serialize_blob(const Mesh& mesh);
/// Serializes the `vertices` of a dragged mesh, which shares its faces with the base mesh.
[[nodiscard]] SerializedBlob serialize_blob(const Points& vertices);
[[nodiscard]] SerializedBlob serialize_blob(const Scribble& scribble);
[[nodiscard]] SerializedBlob serialize_blob(const EditRecord& edit);
/// Serializes only the pixels of `constraint`. The other members are recomputed from its scribble.
[[nodiscard]] SerializedBlob serialize_blob(const AddStrokeConstraint& constraint);

void deserialize_blob(SerializedBlob blob, Observation& observation);
void deserialize_blob(SerializedBlob blob, SdfVolume& volume);
void deserialize_blob(SerializedBlob blob, HalfResolutionVolume& volume);
void deserialize_blob(SerializedBlob blob, Mesh& mesh);
void deserialize_blob(const SerializedBlob& blob, Scribble& scribble);
void deserialize_blob(SerializedBlob blob, EditRecord& edit);
[[nodiscard]] Mesh deserialize_dragged_mesh(SerializedBlob blob, const Mesh& base_mesh);
[[nodiscard]] AddStrokeConstraint deserialize_add_constraint(SerializedBlob blob,
                                                             std::shared_ptr<const Scribble> scribble,
                                                             const GridTransform& grid);

[[nodiscard]] Json parse_stored_json(const std::string& text);

[[nodiscard]] Json to_json(const GridTransform& grid);
[[nodiscard]] GridTransform parse_grid(const JsonField& field);

}  // namespace whittle
