#pragma once

#include <functional>
#include <map>
#include <typeindex>

#include "core/annotation/history.h"

namespace whittle {

class JsonField;
class ProjectDatabase;

/// Reads and writes the steps of a project's objects, inside database transactions. A value that snapshots share in
/// memory is stored once, as a blob, and is shared again when they are read.
class SnapshotStore {
 public:
  /// `database` must outlive the store.
  explicit SnapshotStore(const ProjectDatabase& database) : database_(database) {}

  [[nodiscard]] Snapshot read_snapshot(int object_id, int step_index);
  /// `read_meshes`, which sets only the meshes, and `read_observation` are faster than reading the full snapshot.
  [[nodiscard]] Snapshot read_meshes(int object_id, int step_index);
  [[nodiscard]] std::shared_ptr<const Observation> read_observation(int object_id, int step_index);
  /// Replaces step `step_index` with `snapshot`, and deletes all later steps.
  void write_snapshot(int object_id, int step_index, StepKind kind, const Snapshot& snapshot);

 private:
  class BlobReader;
  class BlobWriter;
  using WeakHandle = std::weak_ptr<const void>;

  void visit_step(int object_id, int step_index, const std::function<void(BlobReader&, const JsonField&)>& visitor);
  void cache_blob(int blob_id, std::type_index type, const WeakHandle& handle);
  void evict_blob(int blob_id);
  void evict_expired_blobs();

  const ProjectDatabase& database_;
  // A bidirectional map of the blobs that are currently in memory.
  std::map<WeakHandle, int, std::owner_less<>> blob_ids_by_handle_;
  std::map<std::pair<int, std::type_index>, WeakHandle> handles_by_blob_id_;
  /// The state last read or written. Its evidence volumes, which are not stored, can usually be reused for the next.
  ShapeState previous_state_;
};

}  // namespace whittle
