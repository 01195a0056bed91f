#pragma once

#include <QColor>
#include <map>

#include "core/datasets/dataset.h"
#include "core/project/object_info.h"
#include "ui/view/navigation.h"

namespace whittle::ui {

/// A room's scan prepared for rendering, in the room frame. It is immutable, so threads can share it.
struct RoomScene {
  using VertexColors = std::vector<std::array<std::uint8_t, 4>>;

  /// The thumbnail and size that the entry list shows for an item.
  struct ItemPreview {
    Thumbnail thumbnail;
    Eigen::Vector3d size_m;  ///< The longer horizontal side, the shorter one, and the height.
  };

  /// `room_dataset` must be a room.
  explicit RoomScene(std::shared_ptr<const Dataset> room_dataset);

  [[nodiscard]] const Room& room() const { return *dataset->room(); }
  [[nodiscard]] const Eigen::Isometry3d& world_from_room() const { return room().layout.world_from_room; }
  /// Returns the scan points at `indices`, subsampled if there are many.
  [[nodiscard]] VertexData make_point_vertex_data(const std::vector<int>& indices) const;

  std::shared_ptr<const Dataset> dataset;
  VertexData points;          ///< Excludes the ceiling. Shuffled, so that any prefix is a uniform sample.
  VertexColors point_colors;  ///< The scan's RGB colors; empty if it has none.
  VertexColors point_instance_colors;
  /// The scan's triangles without the ceiling, if it is a mesh that is small enough to draw; otherwise empty.
  VertexData mesh;
  VertexColors mesh_colors;
  VertexColors mesh_instance_colors;
  std::map<std::string, ItemPreview> previews;  ///< By item key.
  double area_m2 = 0;
  Eigen::AlignedBox3d scan_bounds;
};

/// A project's object, positioned in its room.
struct RoomObjectMesh {
  int object_id = 0;
  std::string item_key;
  Status status = Status::kToDo;
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Points> surface_points;  ///< The measured points that it was predicted from.

  bool operator==(const RoomObjectMesh&) const = default;
};

/// Returns the longer horizontal side, the shorter one and the height of `points`, along their own main axes in `room`.
[[nodiscard]] Eigen::Vector3d compute_upright_size(const Room& room, const Points& points);

[[nodiscard]] QColor get_instance_color(int instance_id);

/// All inputs that a rendered image of a room depends on.
struct RoomRenderRequest {
  std::shared_ptr<const RoomScene> scene;
  Projection projection;
  double pixel_ratio = 1;
  std::vector<RoomObjectMesh> room_objects;
  std::vector<int> selected_object_ids;
  std::shared_ptr<const VertexData> selected_points;
  std::shared_ptr<const std::vector<Mesh>> ground_truth_meshes;
  bool is_scan_visible = true;
  bool has_instance_colors = false;
  bool is_camera_moving = false;  ///< Lowers the level of detail, to keep the frame rate interactive.
};

}  // namespace whittle::ui
