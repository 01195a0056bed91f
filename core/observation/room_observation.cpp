#include "core/observation/room_observation.h"

#include <ranges>

#include "core/geometry/proximity_grid.h"
#include "core/observation/depth_frame.h"
#include "core/observation/grid_fitting.h"

namespace whittle {
namespace {

constexpr double kScanSpacingM = 0.012;  // Half the point spacing of a coarse room scan, such as ScanNet's.
constexpr double kFloorToleranceM = 0.01;
// In multiples of the object's longest side. A higher object is suspended, and a grid that extended to the floor would
// be too coarse.
constexpr double kMaxFloorGap = 2;

// Scans often lack an object's legs or pedestal, which the networks can complete only within the grid.
GridTransform extend_grid_to_floor(const GridTransform& grid, Points points, const Plane& floor) {
  const auto compute_height = [&](const Eigen::Vector3d& point) { return floor.signedDistance(point); };
  const double gap_m = compute_height(std::ranges::min(points, {}, compute_height));
  if (gap_m > kMaxFloorGap * grid.side_m() / kGridPaddingFactor) return grid;
  for (const Eigen::Vector3d& point : subsample_points(points, 500)) points.emplace_back(floor.projection(point));
  return fit_grid_with_axes(points, grid.axes);
}

void label_object_pixels(DepthFrame& frame, const ProximityGrid& object_proximity, const std::optional<Plane>& floor) {
  frame.labels = Image(frame.depth_m.width, frame.depth_m.height, PixelLabel::kBackground);
  for (int y = 0; y < frame.depth_m.height; ++y) {
    for (int x = 0; x < frame.depth_m.width; ++x) {
      if (frame.depth_m(x, y) <= 0) continue;
      const Eigen::Vector3d point = frame.unproject_pixel(x, y);
      if (object_proximity.contains(point) && (!floor || floor->signedDistance(point) > kFloorToleranceM))
        frame.labels(x, y) = PixelLabel::kObject;
    }
  }
}

// Scan colors are averaged over many frames and blurred, so they are used only for points that no photo shows.
void project_frame_colors(const std::vector<DepthFrame>& frames, PointCloud& surface) {
  std::vector<std::optional<Rgb>> projected_colors(surface.points.size());
  for (const DepthFrame& frame : frames | std::views::reverse) {
    if (frame.photo.empty()) continue;
    const Projector project(frame);
    for (std::size_t i = 0; i < projected_colors.size(); ++i) {
      const std::optional<ProjectedPoint> projection = project(surface.points[i]);
      if (projection && is_depth_consistent(frame, *projection))
        projected_colors[i] = frame.photo(projection->pixel.x(), projection->pixel.y());
    }
  }
  for (std::size_t i = 0; i < surface.colors.size(); ++i)
    surface.colors[i] = projected_colors[i].value_or(surface.colors[i]);
}

}  // namespace

Observation observe_room_object(RoomObject object) {
  Observation observation = observe_cloud(object.points, object.up);
  observation.is_in_room = true;
  observation.floor = object.floor;
  if (object.floor)
    observation.grid = extend_grid_to_floor(observation.grid, observation.surface.points, *object.floor);
  observation.walls = std::move(object.walls);
  project_frame_colors(object.frames, observation.surface);
  const ProximityGrid object_proximity(observation.surface.points, std::max(observation.grid.voxel_m, kScanSpacingM));
  for (DepthFrame& frame : object.frames) {
    DepthFrame& stored_frame =
        observation.frame ? observation.auxiliary_frames.emplace_back(make_auxiliary_frame(frame, observation.grid))
                          : observation.frame.emplace(std::move(frame));
    label_object_pixels(stored_frame, object_proximity, object.floor);
  }
  return observation;
}

Observation reobserve_room_object(const Observation& observation, const DepthFrame& frame) {
  const DepthFrame& previous_frame = observation.frame.value();
  const Projector project(frame);
  const PointCloud& surface = observation.surface;
  std::vector<int> retained_indices;
  for (int i = 0; i < std::ssize(surface.points); ++i) {
    const std::optional<ProjectedPoint> projection = project(surface.points[i]);
    const auto is_object_pixel = [&](const DepthFrame& labeled_frame) {
      return labeled_frame.labels(projection->pixel.x(), projection->pixel.y()) == PixelLabel::kObject;
    };
    // Points that only other frames observed are also removed if they lie behind deselected pixels.
    if (!projection || is_object_pixel(frame) ||
        !(is_object_pixel(previous_frame) || is_depth_consistent(frame, *projection)))
      retained_indices.push_back(i);
  }
  DepthFrame added_pixels = frame;
  for (std::size_t i = 0; i < added_pixels.depth_m.pixels.size(); ++i) {
    if (frame.labels.pixels[i] != PixelLabel::kObject || previous_frame.labels.pixels[i] == PixelLabel::kObject)
      added_pixels.depth_m.pixels[i] = 0;
  }
  RoomObject object{.points = gather_by_index(surface, retained_indices),
                    .up = observation.grid.axes.col(2),
                    .floor = observation.floor,
                    .walls = observation.walls,
                    .frames = {frame}};
  append_cloud(object.points, unproject_depth_frame(added_pixels, 1));
  std::ranges::copy(observation.auxiliary_frames, std::back_inserter(object.frames));
  return observe_room_object(std::move(object));
}

}  // namespace whittle
