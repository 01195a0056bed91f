#pragma once

#include <QImage>

#include "core/annotation/annotation.h"
#include "core/simulation/ground_truth.h"
#include "ui/object_frame.h"

namespace whittle::ui {

/// A tool's highlight weight in [0, 1] for each vertex of a scene's surface.
using Highlight = std::vector<float>;

/// Vertices and indices in the layout of the OpenGL buffers.
struct VertexData {
  struct Vertex {
    Eigen::Vector3f position;
    Eigen::Vector3f normal;
  };
  std::vector<Vertex> vertices;
  Faces faces;  ///< Empty for a point cloud.
};

/// Returns the world-space `mesh` in the display frame, with vertex normals.
[[nodiscard]] VertexData make_vertex_data(Mesh mesh, const Eigen::Affine3d& world_from_display);
/// Returns `mesh` with separate vertices for each face, for flat shading.
[[nodiscard]] Mesh unweld_vertices(const Mesh& mesh);

/// The data needed to display one snapshot of an annotation. It is immutable, so threads can share it.
///
/// Rendering uses the display frame: centered on the observation's grid, aligned with its axes, and with its side
/// length as the unit. Single precision therefore suffices at any world position.
struct RenderScene {
  /// `displayed_snapshot` is the current snapshot of `annotation`, or a preview of the next. The photo and ground truth
  /// of `previous_scene`, which may be null, are reused if it has the same observation.
  RenderScene(const Annotation& annotation, Snapshot displayed_snapshot, const RenderScene* previous_scene);

  [[nodiscard]] const Observation& observation() const { return *snapshot.state.observation; }
  [[nodiscard]] VertexData make_voxel_vertex_data() const;
  /// `snapshot.finished_mesh` must not be null.
  [[nodiscard]] VertexData make_finished_vertex_data() const;
  [[nodiscard]] VertexData make_point_vertex_data() const;

  Snapshot snapshot;
  Timeline timeline;
  std::optional<Plane> mirror;
  ObjectFrame object_frame;
  Eigen::Affine3d world_from_display;
  VertexData surface;
  Eigen::AlignedBox3d surface_bounds;                   ///< In the display frame.
  QImage photo;                                         ///< Null if there is no frame.
  std::shared_ptr<const GroundTruthMesh> ground_truth;  ///< May be null.
  std::optional<SurfaceMetrics> metrics;                ///< Of the surface against `ground_truth`.
};

}  // namespace whittle::ui
