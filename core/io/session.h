#pragma once

#include "core/io/answer.h"
#include "core/io/dataset_context.h"
#include "core/io/photo_context.h"
#include "core/io/requests.h"
#include "core/io/workspace.h"

namespace whittle {

/// Handles requests on one project, for the GUI, the command line and scripts.
class Session {
 public:
  /// An unnamed project is stored in `drafts_directory`, where it persists after exit. If `drafts_directory` is empty,
  /// it is stored in a temporary file.
  explicit Session(std::shared_ptr<const ShapePredictor> predictor, std::filesystem::path drafts_directory = {},
                   const PhotoKit& photo_models = {})
      : workspace_(std::move(predictor), get_sketch_predictor(photo_models), std::move(drafts_directory)),
        photos_(photo_models) {}

  /// Handles `request`, and commits its changes to the project file before returning.
  /// Throws `InputError`, and changes nothing, if `request` is invalid or cannot be completed.
  Answer perform(const Request& request, const Progress& progress = ignore_progress);

  /// Opens `path` without locking it, for exports. If `should_load_object`, activates `object_id`, or by default the
  /// last edited object. Throws `InputError` if the project or that object cannot be read.
  void load_read_only(const std::filesystem::path& path, std::optional<int> object_id, bool should_load_object = true);

  /// Whether a Pix3D entry is predicted from its outline alone if the pretrained model is missing, which is the
  /// default. Otherwise its request throws `MissingModelError`.
  void set_outline_fallback(bool is_allowed) { datasets_.set_outline_fallback(is_allowed); }

  /// Returns null until an input has been opened, or a project saved or loaded.
  [[nodiscard]] const Project* project() const { return workspace_.project(); }
  /// Returns the annotation of the current object, or null if the project has none.
  [[nodiscard]] const Annotation* annotation() const { return workspace_.annotation(); }
  /// Returns the most recently opened dataset, which may be null.
  [[nodiscard]] const std::shared_ptr<const Dataset>& dataset() const { return datasets_.dataset(); }
  /// Returns the name under which the project stores the objects of the open dataset. `dataset()` must not be null.
  [[nodiscard]] std::string get_dataset_name() const { return datasets_.get_dataset_name(workspace_); }
  /// Returns the ground truth of the current object while `Compare` is enabled, and otherwise null.
  [[nodiscard]] const std::shared_ptr<const GroundTruthMesh>& reference() const { return datasets_.reference(); }
  [[nodiscard]] bool compares() const { return datasets_.is_comparison_enabled(); }

 private:
  Workspace workspace_;
  DatasetContext datasets_;
  PhotoContext photos_;
};

}  // namespace whittle
