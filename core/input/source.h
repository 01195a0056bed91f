#pragma once

// The input sources of an object, shared by the GUI, the command line and scripts.

#include <filesystem>
#include <variant>

#include "core/observation/observation.h"

namespace whittle {

struct FrameSource {
  std::filesystem::path depth;
  double depth_scale = 0;  ///< Depth units per meter.
  Intrinsics intrinsics;
  std::filesystem::path image;  ///< May be empty.
  std::filesystem::path mask;   ///< Exactly one of `mask` and `box` must be set.
  /// In pixels. The maximum corner is exclusive.
  std::optional<Eigen::AlignedBox2d> box;
  std::optional<Eigen::Matrix4d> world_from_camera;
  std::optional<Eigen::Vector3d> up;
  std::optional<int> mask_id = std::nullopt;  ///< The value to select, if the mask file is a label image.
  /// The image size that `intrinsics` are for, if it is known.
  std::optional<Eigen::Vector2i> intrinsics_size = std::nullopt;
};

struct CloudSource {
  std::filesystem::path points;
  std::optional<Eigen::Vector3d> up;
  std::optional<double> unit_m = std::nullopt;  ///< If unset, the unit that the file declares, or else meters.
};

/// A mesh to use as the initial shape.
struct MeshSource {
  std::filesystem::path mesh;
  std::optional<Eigen::Vector3d> up = std::nullopt;  ///< If unset, the conventional up axis of the file format.
  std::optional<double> unit_m = std::nullopt;       ///< If unset, meters, provided that the extent is plausible.
};

struct BlankSource {
  Eigen::Vector3d center = Eigen::Vector3d::Zero();
  double size_m = 1;
};

/// The built-in scene.
struct SampleSource {};

using Source = std::variant<SampleSource, FrameSource, CloudSource, MeshSource, BlankSource>;

/// Returns the box with the opposite `corners` `[x0, y0, x1, y1]`, in either order.
[[nodiscard]] Eigen::AlignedBox2d make_box_from_corners(const Eigen::Vector4d& corners);

/// Returns `up` normalized. Throws `InputError` if it is zero.
[[nodiscard]] std::optional<Eigen::Vector3d> normalize_up_vector(const std::optional<Eigen::Vector3d>& up);

/// Throws `InputError` as `create_observation` does.
[[nodiscard]] Mesh read_mesh_in_meters(const MeshSource& source);

/// Reads the frame without marking an object. Throws `InputError` as `create_observation` does.
[[nodiscard]] DepthFrame read_frame(const FrameSource& source);

/// Throws `InputError` with the cause for an invalid file or value, or an empty selection.
[[nodiscard]] Observation create_observation(const Source& source);

/// Observes the object in `box` in the frame of `observation`. Throws `InputError` if there is no frame, or `box`
/// contains no object.
[[nodiscard]] Observation observe_adjacent_object(const Observation& observation, const Eigen::AlignedBox2d& box);

/// Returns the absolute path of the main file of `source`, or "(blank)" or "(sample)" if it has no file.
[[nodiscard]] std::string describe_source_origin(const Source& source);

}  // namespace whittle
