#include "ui/tools/view_geometry.h"

#include <map>

namespace whittle::ui {
namespace {

constexpr double kMaxAxisViewCosine = 0.94;
constexpr double kMaxSnappedLineSlope = 0.05;
constexpr double kSnapTolerancePx = 5;
constexpr double kMinSnapNormalCosine = 0.985;
constexpr std::size_t kMinSnapFaceVertexCount = 20;

// Returns the coordinates along `axis` of the flat faces whose outward normal is `axis`.
std::vector<double> find_face_coordinates(const RenderScene& scene, const Eigen::Vector3d& axis) {
  const Eigen::Vector3f display_axis = (scene.observation().grid.axes.transpose() * axis).cast<float>();
  const GridTransform& grid = scene.snapshot.state.grid;
  std::map<int, std::vector<double>> bins;
  for (std::size_t i = 0; i < scene.surface.vertices.size(); ++i) {
    if (scene.surface.vertices[i].normal.dot(display_axis) < kMinSnapNormalCosine) continue;
    const double offset_m = axis.dot(scene.snapshot.mesh->vertices[i] - grid.center);
    bins[static_cast<int>(std::lround(offset_m / grid.voxel_m))].push_back(offset_m + axis.dot(grid.center));
  }
  const auto get_bin_size = [&](int index) { return bins.contains(index) ? bins.at(index).size() : 0; };
  std::vector<double> coordinates_m;
  for (auto& [index, values] : bins) {
    if (values.size() < std::max({kMinSnapFaceVertexCount, get_bin_size(index - 1), get_bin_size(index + 1)})) continue;
    const auto median = values.begin() + (std::ssize(values) / 2);
    std::ranges::nth_element(values, median);
    coordinates_m.push_back(*median);
  }
  return coordinates_m;
}

}  // namespace

ViewRay cast_view_ray(const View& view, const Eigen::Vector2d& plane_point) {
  const Eigen::Vector3d origin = view.unproject({plane_point.x(), plane_point.y(), 0});
  return {origin, view.unproject({plane_point.x(), plane_point.y(), 1}) - origin};
}

Eigen::Vector3d compute_eye_direction(const View& view, const Eigen::Vector3d& point) {
  if (view.intrinsics) return (view.world_from_camera.translation() - point).normalized();
  return -view.world_from_camera.linear().col(2);
}

std::optional<QPointF> project_axis(const Projection& projection, const Eigen::Vector3d& point,
                                    const Eigen::Vector3d& axis) {
  if (std::abs(axis.dot(compute_eye_direction(projection.view, point))) > kMaxAxisViewCosine) return std::nullopt;
  const double step_m = 1 / projection.compute_pixels_per_m(point);
  const QPolygonF positions = projection.project_to_widget({point, point + step_m * axis});
  return positions.size() == 2 ? std::optional((positions[1] - positions[0]) / step_m) : std::nullopt;
}

Section project_scribble_to_section(const Scribble& scribble, const Eigen::Vector3d& origin,
                                    const Eigen::Vector3d& normal) {
  const View& view = scribble.view;
  const Eigen::Vector3d up = normal.cross(view.world_from_camera.linear().col(0)).normalized();
  const Eigen::Vector3d right = up.cross(normal);
  const double plane_unit_m =
      view.intrinsics ? (view.world_from_camera.inverse() * origin).z() / view.intrinsics->fx : 1;
  Section section{.view = {.world_from_camera = camera_pose(origin, right, up)}, .strokes = scribble.strokes};
  for (Stroke& stroke : section.strokes) {
    stroke.width *= plane_unit_m;
    for (Eigen::Vector2d& point : stroke.points) {
      const Eigen::Vector3d offset = cast_view_ray(view, point).intersectionPoint(Plane(normal, origin)) - origin;
      point = {offset.dot(right), offset.dot(up)};
    }
  }
  return section;
}

Eigen::Vector2d snap_line_end(const Eigen::Vector2d& start, const Eigen::Vector2d& end) {
  const Eigen::Array2d lengths = (end - start).cwiseAbs();
  return (lengths < kMaxSnappedLineSlope * lengths.maxCoeff()).select(start, end);
}

AxisSnapper::AxisSnapper(const RenderScene& scene, const Eigen::Vector3d& axis)
    : targets_m_(find_face_coordinates(scene, axis)) {
  for (const double coordinate_m : find_face_coordinates(scene, -axis)) targets_m_.push_back(-coordinate_m);
  for (const Eigen::Vector3d& vertex : scene.snapshot.mesh->vertices) extent_m_.extend(axis.transpose() * vertex);
  const auto add_unless_near_target = [&](double coordinate_m) {
    const auto is_near = [&](double target_m) {
      return std::abs(target_m - coordinate_m) < scene.snapshot.state.grid.voxel_m;
    };
    if (std::ranges::none_of(targets_m_, is_near)) targets_m_.push_back(coordinate_m);
  };
  const Eigen::Vector3d& center = scene.object_frame.center;
  if (const std::optional<Plane>& floor = scene.observation().floor;
      floor && std::abs(floor->normal().dot(axis)) > kMinSnapNormalCosine) {
    add_unless_near_target(axis.dot(floor->projection(center)));
  }
  if (extent_m_.isEmpty()) return;
  for (const double coordinate_m : {extent_m_.min()[0], extent_m_.max()[0], axis.dot(center)})
    add_unless_near_target(coordinate_m);
}

double AxisSnapper::snap_coordinate(double coordinate_m, double pixels_per_m) const {
  const auto compute_distance_px = [&](double target_m) { return std::abs(target_m - coordinate_m) * pixels_per_m; };
  const auto nearest = std::ranges::min_element(targets_m_, {}, compute_distance_px);
  return nearest != targets_m_.end() && compute_distance_px(*nearest) <= kSnapTolerancePx ? *nearest : coordinate_m;
}

}  // namespace whittle::ui
