#include "ui/room/room_scene.h"

#include "core/base/random.h"
#include "core/observation/grid_fitting.h"
#include "ui/room/cloud_thumbnail.h"

namespace whittle::ui {
namespace {

constexpr std::size_t kMaxDrawnPointCount = 4'000'000;
constexpr std::size_t kMaxHighlightedPointCount = 150'000;
constexpr std::size_t kMaxDrawnFaceCount = 2'000'000;
constexpr int kPreviewPointCount = 20'000;

std::array<std::uint8_t, 4> pack_vertex_color(const Rgb& color, bool is_wall) {
  return {color[0], color[1], color[2], static_cast<std::uint8_t>(is_wall ? 0 : 255)};
}

Rgb get_point_instance_color(const Room& room, int point_index) {
  if (room.instance_indices[point_index] < 0)
    return room.layout_labels[point_index] == LayoutLabel::kFloor ? Rgb{125, 125, 130} : Rgb{175, 175, 178};
  const QColor instance_color = get_instance_color(room.instances[room.instance_indices[point_index]].id);
  return to_rgb(255 * Eigen::Array3f(instance_color.redF(), instance_color.greenF(), instance_color.blueF()));
}

// All points of a wall get the normal of its plane, so that back-face culling hides the whole wall.
Eigen::Vector3d get_point_normal(const Room& room, int point_index) {
  const int wall_index = static_cast<int>(room.layout_labels[point_index]) - static_cast<int>(LayoutLabel::kFirstWall);
  if (wall_index >= 0) return room.layout.walls[wall_index].plane.normal();
  return room.cloud.normals.empty() ? Eigen::Vector3d::Zero() : room.cloud.normals[point_index];
}

VertexData gather_vertex_data(const Room& room, const std::vector<int>& indices, std::size_t stride) {
  const Eigen::Isometry3d room_from_world = room.layout.world_from_room.inverse();
  VertexData vertex_data;
  vertex_data.vertices.reserve(indices.size() / stride);
  for (std::size_t i = 0; i < indices.size(); i += stride) {
    vertex_data.vertices.push_back(
        {.position = (room_from_world * room.cloud.points[indices[i]]).cast<float>(),
         .normal = (room_from_world.linear() * get_point_normal(room, indices[i])).cast<float>()});
  }
  return vertex_data;
}

void append_point_colors(const Room& room, const std::vector<int>& indices, RoomScene::VertexColors& instance_colors,
                         RoomScene::VertexColors& colors) {
  for (const int point_index : indices) {
    const bool is_wall = room.layout_labels[point_index] >= LayoutLabel::kOtherWall;
    instance_colors.push_back(pack_vertex_color(get_point_instance_color(room, point_index), is_wall));
    if (!room.cloud.colors.empty()) colors.push_back(pack_vertex_color(room.cloud.colors[point_index], is_wall));
  }
}

// Returns the faces below the ceiling, renumbered to refer to `vertices`, which receives the indices of their points.
Faces collect_visible_faces(const Room& room, std::vector<int>& vertices) {
  Faces faces;
  std::vector<int> vertex_index_by_point(room.cloud.points.size(), -1);
  for (Eigen::Vector3i face : room.faces) {
    if (std::ranges::any_of(face,
                            [&](int point_index) { return room.layout_labels[point_index] == LayoutLabel::kCeiling; }))
      continue;
    for (int& corner : face) {
      if (vertex_index_by_point[corner] < 0) {
        vertex_index_by_point[corner] = static_cast<int>(vertices.size());
        vertices.push_back(corner);
      }
      corner = vertex_index_by_point[corner];
    }
    faces.push_back(face);
  }
  return faces;
}

RoomScene::ItemPreview make_item_preview(const Room& room, const Instance& instance) {
  PointCloud cloud = gather_by_index(room.cloud, instance.point_indices);
  cloud = {.points = subsample_points(cloud.points, kPreviewPointCount),
           .normals = subsample_points(cloud.normals, kPreviewPointCount)};
  return {.thumbnail = render_cloud_thumbnail(cloud, room.layout.world_from_room.linear()),
          .size_m = compute_upright_size(room, cloud.points)};
}

}  // namespace

Eigen::Vector3d compute_upright_size(const Room& room, const Points& points) {
  if (points.empty()) return Eigen::Vector3d::Zero();
  const Points sample = subsample_points(points, 1000);
  const Eigen::Matrix3d axes = fit_grid(sample, room.layout.world_from_room.linear().col(2)).axes;
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : sample) box.extend(axes.transpose() * point);
  const Eigen::Vector3d size = box.sizes();
  return {size.head<2>().maxCoeff(), size.head<2>().minCoeff(), size.z()};
}

QColor get_instance_color(int instance_id) {
  const double hue = instance_id / std::numbers::phi;
  return QColor::fromHsvF(static_cast<float>(hue - std::floor(hue)), 0.5F, 0.88F).toRgb();
}

RoomScene::RoomScene(std::shared_ptr<const Dataset> room_dataset) : dataset(std::move(room_dataset)) {
  const Room& scan = room();
  std::vector<int> visible_indices;
  for (int i = 0; i < std::ssize(scan.layout_labels); ++i) {
    if (scan.layout_labels[i] != LayoutLabel::kCeiling) visible_indices.push_back(i);
  }
  Random random(0);
  std::ranges::shuffle(visible_indices, random.engine());
  visible_indices.resize(std::min(visible_indices.size(), kMaxDrawnPointCount));
  points = gather_vertex_data(scan, visible_indices, 1);
  append_point_colors(scan, visible_indices, point_instance_colors, point_colors);
  if (!scan.faces.empty() && scan.faces.size() <= kMaxDrawnFaceCount) {
    std::vector<int> vertices;
    Faces faces = collect_visible_faces(scan, vertices);
    mesh = gather_vertex_data(scan, vertices, 1);
    mesh.faces = std::move(faces);
    append_point_colors(scan, vertices, mesh_instance_colors, mesh_colors);
  }
  for (const Instance& instance : scan.instances) {
    if (instance.is_object) previews[std::to_string(instance.id)] = make_item_preview(scan, instance);
  }
  Points sample;
  for (std::size_t i = 0; i < std::min<std::size_t>(visible_indices.size(), 200'000); ++i)
    sample.emplace_back(points.vertices[i].position.cast<double>());
  if (sample.empty()) sample.emplace_back(Eigen::Vector3d::Zero());
  scan_bounds = compute_robust_bounds(sample, 0.005);
  const double patch_m = 2 * scan.connectivity_radius_m;
  area_m2 =
      patch_m * patch_m * static_cast<double>(voxel_downsample({.points = std::move(sample)}, patch_m).points.size());
}

VertexData RoomScene::make_point_vertex_data(const std::vector<int>& indices) const {
  return gather_vertex_data(room(), indices, 1 + (indices.size() / kMaxHighlightedPointCount));
}

}  // namespace whittle::ui
