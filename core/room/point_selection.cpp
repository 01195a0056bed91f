#include "core/room/point_selection.h"

#include <format>
#include <map>

#include "core/base/errors.h"

namespace whittle {
namespace {

// Room points that are not on the layout, with their view-plane coordinates and depths.
struct ProjectedRoomPoints {
  std::vector<int> indices;
  Points view_points;
};

ProjectedRoomPoints project_room_points(const Room& room, const View& view, const auto& predicate) {
  constexpr int kProjectionBatchSize = 1 << 16;
  const int point_count = static_cast<int>(room.cloud.points.size());
  ProjectedRoomPoints projected;
  for (int batch_start = 0; batch_start < point_count; batch_start += kProjectionBatchSize) {
    const auto begin = room.cloud.points.begin() + batch_start;
    const Points view_points = view.project({begin, begin + std::min(kProjectionBatchSize, point_count - batch_start)});
    for (int i = 0; i < std::ssize(view_points); ++i) {
      if (room.layout_labels[batch_start + i] != LayoutLabel::kNone || !predicate(view_points[i])) continue;
      projected.indices.push_back(batch_start + i);
      projected.view_points.push_back(view_points[i]);
    }
  }
  return projected;
}

// A polygon whose edges are binned into horizontal bands, so that each point is tested against only a few.
class Lasso {
 public:
  Lasso(const std::vector<Eigen::Vector2d>& polygon, const Eigen::AlignedBox2d& box)
      : min_y_(box.min().y()), height_(box.sizes().y()), bands_(kBandCount), polygon_(polygon) {
    for (int edge_index = 0; edge_index < std::ssize(polygon); ++edge_index) {
      const auto [first_band, last_band] =
          std::minmax({get_band_index(polygon[edge_index]), get_band_index(get_previous_vertex(edge_index))});
      for (int band_index = first_band; band_index <= last_band; ++band_index) bands_[band_index].push_back(edge_index);
    }
  }

  [[nodiscard]] bool contains_point(const Eigen::Vector2d& point) const {
    bool is_inside = false;
    for (const int edge_index : bands_[get_band_index(point)]) {
      const Eigen::Vector2d& a = polygon_[edge_index];
      const Eigen::Vector2d& b = get_previous_vertex(edge_index);
      if ((a.y() > point.y()) != (b.y() > point.y()) &&
          point.x() < std::lerp(a.x(), b.x(), (point.y() - a.y()) / (b.y() - a.y())))
        is_inside = !is_inside;
    }
    return is_inside;
  }

 private:
  static constexpr int kBandCount = 512;

  [[nodiscard]] const Eigen::Vector2d& get_previous_vertex(int vertex_index) const {
    return vertex_index > 0 ? polygon_[vertex_index - 1] : polygon_.back();
  }
  [[nodiscard]] int get_band_index(const Eigen::Vector2d& point) const {
    const double band_coordinate = (point.y() - min_y_) / height_ * kBandCount;
    return band_coordinate > 0 ? static_cast<int>(std::min(band_coordinate, kBandCount - 1.0)) : 0;
  }

  double min_y_;
  double height_;
  std::vector<std::vector<int>> bands_;
  const std::vector<Eigen::Vector2d>& polygon_;
};

std::vector<int> select_clicked_instance(const Room& room, const Gesture& click) {
  const ProjectedRoomPoints projected = project_room_points(room, click.view, [&](const Eigen::Vector3d& view_point) {
    const double view_units_per_m = click.view.intrinsics ? click.view.intrinsics->fx / view_point.z() : 1;
    return (view_point.head<2>() - click.points.front()).norm() < room.connectivity_radius_m * view_units_per_m;
  });
  int nearest_index = -1;
  for (int i = 0; i < std::ssize(projected.indices); ++i) {
    if (room.instance_indices[projected.indices[i]] >= 0 &&
        (nearest_index < 0 || projected.view_points[i].z() < projected.view_points[nearest_index].z()))
      nearest_index = i;
  }
  return nearest_index < 0 ? std::vector<int>()
                           : room.instances[room.instance_indices[projected.indices[nearest_index]]].point_indices;
}

std::vector<int> find_enclosed_points(const Room& room, const Gesture& gesture) {
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector2d& point : gesture.points) box.extend(point);
  const Lasso lasso(gesture.points, box);
  return project_room_points(room, gesture.view,
                             [&](const Eigen::Vector3d& view_point) {
                               return box.contains(view_point.head<2>()) &&
                                      (gesture.points.size() == 2 || lasso.contains_point(view_point.head<2>()));
                             })
      .indices;
}

// Returns the largest cluster of `enclosed_indices`, weighted by the enclosed fraction of its instance, and the
// clusters within its footprint, such as legs.
std::vector<int> select_dominant_object(const Room& room, const std::vector<int>& enclosed_indices) {
  std::vector<std::vector<int>> clusters =
      find_clusters(gather_by_index(room.cloud.points, enclosed_indices), room.connectivity_radius_m);
  if (clusters.empty()) return {};
  std::map<int, double> enclosed_fractions;
  for (const int point_index : enclosed_indices) {
    if (const int instance_index = room.instance_indices[point_index]; instance_index >= 0) {
      enclosed_fractions[instance_index] +=
          1.0 / static_cast<double>(room.instances[instance_index].point_indices.size());
    }
  }
  for (std::vector<int>& cluster : clusters) cluster = gather_by_index(enclosed_indices, cluster);
  const auto compute_cluster_weight = [&](const std::vector<int>& cluster) {
    const int instance_index = room.instance_indices[cluster[cluster.size() / 2]];
    return static_cast<double>(cluster.size()) *
           (0.15 + (instance_index >= 0 ? enclosed_fractions[instance_index] : 0.3));
  };
  const Eigen::Matrix<double, 2, 3> plan_from_world = room.layout.world_from_room.linear().leftCols<2>().transpose();
  const auto compute_plan_bounds = [&](const std::vector<int>& cluster) {
    Eigen::AlignedBox2d box;
    for (const int point_index : cluster) box.extend(plan_from_world * room.cloud.points[point_index]);
    return box;
  };
  const Eigen::AlignedBox2d dominant_bounds =
      compute_plan_bounds(*std::ranges::max_element(clusters, {}, compute_cluster_weight));
  const double margin_m = 0.12 * dominant_bounds.diagonal().norm();
  const Eigen::AlignedBox2d padded_bounds(dominant_bounds.min().array() - margin_m,
                                          dominant_bounds.max().array() + margin_m);
  std::vector<int> object_indices;
  for (const std::vector<int>& cluster : clusters) {
    if (padded_bounds.contains(compute_plan_bounds(cluster))) object_indices.append_range(cluster);
  }
  return object_indices;
}

View read_frame_view(const Room& room, int frame_index) {
  if (!room.frame_sequence || frame_index < 0 || frame_index >= room.frame_sequence->size() ||
      !room.frame_sequence->get_pose(frame_index)) {
    throw InputError(std::format("the room has no frame {} with a pose; its frame count is {}", frame_index,
                                 room.frame_sequence ? room.frame_sequence->size() : 0));
  }
  return room.frame_sequence->load_depth_frame(frame_index).view();
}

std::vector<int> resolve_gesture(const Room& room, Gesture gesture) {
  if (gesture.frame) gesture.view = read_frame_view(room, *gesture.frame);
  if (gesture.instance) {
    const auto instance_iterator = std::ranges::find(room.instances, gesture.instance, &Instance::id);
    if (instance_iterator == room.instances.end())
      throw InputError(std::format("the room has no object {}", *gesture.instance));
    return instance_iterator->point_indices;
  }
  if (gesture.points.size() == 1) return select_clicked_instance(room, gesture);
  const std::vector<int> enclosed_indices = find_enclosed_points(room, gesture);
  return gesture.adds ? select_dominant_object(room, enclosed_indices) : enclosed_indices;
}

}  // namespace

std::vector<int> select_room_points(const Room& room, const std::vector<Gesture>& gestures,
                                    const std::vector<int>& initial_indices) {
  std::vector<bool> is_selected(room.cloud.points.size());
  for (const int point_index : initial_indices) is_selected[point_index] = true;
  for (const Gesture& gesture : gestures) {
    for (const int point_index : resolve_gesture(room, gesture)) is_selected[point_index] = gesture.adds;
  }
  std::vector<int> selected_indices;
  for (int i = 0; i < std::ssize(is_selected); ++i) {
    if (is_selected[i]) selected_indices.push_back(i);
  }
  return selected_indices;
}

const Instance* find_instance_by_points(const Room& room, const std::vector<int>& point_indices) {
  const auto instance_iterator = std::ranges::find_if(room.instances, [&](const Instance& instance) {
    return instance.point_indices.size() == point_indices.size() &&
           std::ranges::all_of(instance.point_indices,
                               [&](int point_index) { return std::ranges::binary_search(point_indices, point_index); });
  });
  return instance_iterator != room.instances.end() ? &*instance_iterator : nullptr;
}

}  // namespace whittle
