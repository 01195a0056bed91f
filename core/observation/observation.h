#pragma once

#include <optional>

#include "core/geometry/camera.h"
#include "core/geometry/grid.h"
#include "core/geometry/image.h"
#include "core/geometry/point_cloud.h"

namespace whittle {

enum class PixelLabel : std::uint8_t {
  kBackground,  ///< Not selected by the user.
  kObject,
  kUncertain,  ///< Selected by the user, but the depth is missing or belongs to another surface.
};

/// A depth image with per-pixel object labels.
struct DepthFrame {
  Intrinsics intrinsics;
  Eigen::Isometry3d world_from_camera = Eigen::Isometry3d::Identity();
  Image<float> depth_m;      ///< Along the optical axis; zero where missing.
  Image<PixelLabel> labels;  ///< Has the size of `depth_m`.
  Image<Rgb> photo;          ///< Has the size of `depth_m`, or is empty.

  [[nodiscard]] Eigen::Vector2i size() const { return {depth_m.width, depth_m.height}; }
  [[nodiscard]] View view() const { return {.world_from_camera = world_from_camera, .intrinsics = intrinsics}; }
  [[nodiscard]] Eigen::Vector3d unproject_pixel(int x, int y) const;
};

/// How the user selected the object in a frame.
enum class SelectionKind : std::uint8_t {
  kMask,  ///< The selected pixels are the object, up to an imprecise boundary.
  kBox,   ///< The selected pixels contain the object, and also floor and background.
};

enum class Units : std::uint8_t {
  kMetres,
  kUnknown,  ///< For a photo without a known distance or size. The object has about unit size.
  kPix3d,    ///< The model's bounding box has a unit diagonal.
};

enum class Modality : std::uint8_t {
  kBlank,
  kMesh,
  kPointCloud,
  kDepthFrame,
  kPhoto,       ///< A masked photo, whose depth is predicted.
  kSilhouette,  ///< A mask from a known pose, without depth.
};

/// The input data of one object before any stroke, in the input's world frame.
struct Observation {
  PointCloud surface;  ///< Downsampled, without outliers; empty for a blank canvas, a silhouette or a mesh.
  std::optional<DepthFrame> frame;
  std::optional<Plane> floor;  ///< The supporting plane, with an upward normal.
  GridTransform grid;  ///< Upright, aligned with the object's dominant axes, and padded around the observed points.
  SelectionKind selection = SelectionKind::kMask;
  std::optional<Eigen::Vector3d>
      provided_up;         ///< The up direction of `frame`, if it was provided instead of estimated.
  double photo_scale = 1;  ///< Pixels of the photo file per pixel of `frame`.

  /// The world direction that the object's front faces, if the user set it. It does not affect any prediction.
  std::optional<Eigen::Vector3d> front;

  bool is_in_room = false;                   ///< If true, `floor` is the room's, and `frame` is the best of several.
  std::vector<DepthFrame> auxiliary_frames;  ///< Auxiliary frames, cropped and subsampled.
  std::vector<Plane> walls;                  ///< With normals toward the object.

  /// For a single photo, whose depth is predicted: the 2.5D sketch of a square crop around the object. Every pixel has
  /// a depth, `kUncertain` pixels are occluded or outside the photo, and `photo` encodes the normals.
  std::optional<DepthFrame> sketch;
  Units units = Units::kMetres;

  Mesh initial_mesh;  ///< If not empty, the initial shape, which replaces the initial prediction.

  [[nodiscard]] Modality modality() const {
    if (sketch) return Modality::kPhoto;
    if (frame) return surface.points.empty() ? Modality::kSilhouette : Modality::kDepthFrame;
    if (!initial_mesh.empty()) return Modality::kMesh;
    return surface.points.empty() ? Modality::kBlank : Modality::kPointCloud;
  }
};

/// Estimates `up` if it is not provided. Throws `InputError` if too few object pixels of `frame` have depth.
[[nodiscard]] Observation observe_frame(DepthFrame frame, SelectionKind selection_kind,
                                        const std::optional<Eigen::Vector3d>& up);

/// Returns `observation` recomputed with `mask`. The up direction is retained if it was provided or came from a floor.
/// Throws `InputError` if `observe_frame` fails, if there is no frame, or if `mask` differs from the frame in size.
[[nodiscard]] Observation reobserve_with_mask(const Observation& observation, const Mask& mask,
                                              SelectionKind selection_kind);

/// Returns the object pixels of `frame`, including the `kUncertain` pixels if `selection_kind` is `kMask`.
[[nodiscard]] Mask make_object_mask(const DepthFrame& frame, SelectionKind selection_kind);

/// Estimates `up` if it is not provided. Throws `InputError` if `cloud` has too few points or zero extent.
[[nodiscard]] Observation observe_cloud(const PointCloud& cloud, const std::optional<Eigen::Vector3d>& up);

/// Returns the observation of a `frame` without depth, whose object pixels are the full silhouette. The object's
/// bounding box is centered and axis-aligned in the z-up frame `world_from_object`, and has the diagonal `diagonal_m`.
/// Throws `InputError` if `frame` has no object pixel.
[[nodiscard]] Observation observe_silhouette(DepthFrame frame, const Eigen::Isometry3d& world_from_object,
                                             double diagonal_m);

/// Returns an observation whose initial shape is the triangle soup `mesh`. Throws `InputError` if it has no area.
[[nodiscard]] Observation observe_mesh(Mesh mesh, const Eigen::Vector3d& up);

/// Returns the azimuth of `observation.front`, or else of the grid side that most directly faces the camera, in radians
/// about z from the grid's x axis.
[[nodiscard]] double compute_front_azimuth(const Observation& observation);

/// Returns `axes` rotated about z by the multiple of 90 degrees that brings x nearest to `direction`.
[[nodiscard]] Eigen::Matrix3d orient_axes_toward(const Eigen::Matrix3d& axes, const Eigen::Vector3d& direction);

/// Returns the object frame: y up, z toward the object's front, and the origin at the bottom center of `mesh`.
[[nodiscard]] Eigen::Isometry3d compute_world_from_object(const Mesh& mesh, const Observation& observation);

/// Returns an observation without data, with a z-up grid of side `size_m` at `center`.
[[nodiscard]] Observation make_blank_observation(const Eigen::Vector3d& center, double size_m);

}  // namespace whittle
