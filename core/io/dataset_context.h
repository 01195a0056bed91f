#pragma once

#include <set>

#include "core/datasets/dataset.h"
#include "core/io/workspace.h"
#include "core/project/dataset_index.h"
#include "core/simulation/ground_truth.h"

namespace whittle {

/// The open dataset or room, and the reference model that the current object is compared with.
class DatasetContext {
 public:
  /// Returns the most recently opened dataset, which may be null.
  [[nodiscard]] const std::shared_ptr<const Dataset>& dataset() const { return dataset_; }
  [[nodiscard]] const DatasetSource& source() const { return source_; }
  /// Returns the files outside the dataset's directory that were read to open it.
  [[nodiscard]] const PathSet& input_paths() const { return input_paths_; }
  /// Returns the name under which the project stores the objects of `dataset()`, which must not be null.
  [[nodiscard]] std::string get_dataset_name(const Workspace& workspace) const;

  void open_source(const DatasetSource& source, const Progress& progress);
  /// Makes the current object's room the open dataset.
  void open_current_object_room(const Workspace& workspace, const Progress& progress);
  void close_dataset();
  /// Opens the current object's dataset if none is open.
  const Dataset& get_or_open_dataset(const Workspace& workspace, const Progress& progress);
  /// Throws `InputError` if the result of `get_or_open_dataset` is not a room.
  [[nodiscard]] const Room& get_open_room(const Workspace& workspace, const Progress& progress);
  /// Opens `source`, if set, and runs `operation`. Restores the previous dataset if either throws.
  void run_with_dataset(const Workspace& workspace, const std::optional<DatasetSource>& source,
                        const Progress& progress, const std::function<void()>& operation);

  [[nodiscard]] std::set<std::string> find_annotated_item_keys(Workspace& workspace);
  /// A Pix3D entry is loaded as an outline, and stays one if the pretrained model is missing.
  [[nodiscard]] Observation observe_item(const Workspace& workspace, const std::string& item_key);
  /// Adds an object for `item` to `workspace`, and returns its id.
  int add_item(Workspace& workspace, const DatasetItem& item, Observation observation, const Progress& progress) const;
  /// See `Session::set_outline_fallback`.
  void set_outline_fallback(bool is_allowed) { allows_outline_fallback_ = is_allowed; }
  [[nodiscard]] bool is_outline_fallback_active() const { return is_sketch_model_missing_ && allows_outline_fallback_; }

  [[nodiscard]] bool is_comparison_enabled() const { return is_comparison_enabled_; }
  /// Throws `InputError` if there is no reference model to compare with.
  void enable_comparison(const Workspace& workspace, const Progress& progress);
  void disable_comparison() { is_comparison_enabled_ = false; }
  [[nodiscard]] const std::shared_ptr<const GroundTruthMesh>& reference() const { return reference_; }
  /// Makes `reference()` the ground truth of the current object, or null if it has none or comparison is disabled.
  void update_reference(const Workspace& workspace);
  /// Makes the next `update_reference` load the ground truth again, even for the same object id.
  void invalidate_reference() { reference_object_id_ = 0; }

 private:
  void record_dataset_inputs();
  [[nodiscard]] std::shared_ptr<const Dataset> load_current_object_dataset(const Workspace& workspace,
                                                                           const Progress& progress) const;
  void load_reference(const Workspace& workspace, const Progress& progress);

  DatasetSource source_;
  std::shared_ptr<const Dataset> dataset_;
  PathSet input_paths_;
  DatasetIndex index_;
  bool is_sketch_model_missing_ = false;  // Reset when a dataset is opened.
  bool allows_outline_fallback_ = true;
  bool is_comparison_enabled_ = false;
  int reference_object_id_ = 0;                       // The object for which `reference_` was last requested.
  std::shared_ptr<const Dataset> reference_dataset_;  // The source of `reference_`, which may differ from `dataset_`.
  std::shared_ptr<const GroundTruthMesh> reference_;
};

}  // namespace whittle
