#include "core/room/footprint.h"

#include <map>
#include <queue>
#include <ranges>
#include <unordered_map>

#include "core/geometry/disjoint_sets.h"
#include "core/geometry/morphology.h"

namespace whittle {
namespace {

constexpr double kMaxHoleAreaM2 = 0.12;  // The inside of a bin, or an unscanned part of a seat.
// Two basins are merged if the plan-view width between them is at least this fraction of the narrower basin's.
constexpr double kMinSaddleRatio = 0.85;
// Two regions are merged if their boundary length is at least this fraction of the square root of the smaller area.
constexpr double kMinContactRatio = 0.55;
constexpr double kSufficientContactM = 0.9;  // A boundary of this length merges regions of any area.

double compute_orientation(const Eigen::Vector3d& a, const Eigen::Vector3d& b, const Eigen::Vector3d& c) {
  return (b - a).cross(c - a).z();
}

// Closes `mask` by one pixel and fills holes of up to `max_pixel_count` pixels. A two-pixel border must be zero.
void fill_small_holes(double max_pixel_count, Mask& mask) {
  Mask background = dilate_mask(mask);
  for (std::uint8_t& pixel : background.pixels) pixel = pixel == 0 ? 1 : 0;
  for (const PixelComponent& component : find_pixel_components(background)) {
    const bool is_exterior = std::ranges::contains(component.pixels, Eigen::Vector2i(0, 0));
    if (is_exterior || static_cast<double>(component.pixels.size()) > max_pixel_count) continue;
    for (const Eigen::Vector2i& pixel : component.pixels) background(pixel.x(), pixel.y()) = 0;
  }
  std::ranges::transform(dilate_mask(background).pixels, mask.pixels.begin(),
                         [](std::uint8_t pixel) { return pixel == 0 ? 1 : 0; });
}

// Returns, for each pixel, the index of its watershed basin in `distances`, whose border must be zero.
std::vector<int> compute_watershed(const Image<float>& distances) {
  const std::vector<float>& values = distances.pixels;
  std::vector<int> order = filter_indices(values.size(), [&](int pixel) { return values[pixel] > 0; });
  std::ranges::stable_sort(order, std::greater{}, [&](int pixel) { return values[pixel]; });
  // Pixels are numbered by rank, so that the representative of a set is its peak.
  std::vector<int> ranks(values.size(), -1);
  DisjointSets basins(order.size());
  for (int rank = 0; rank < std::ssize(order); ++rank) {
    std::vector<int> neighbors;
    for (int i = 0; i < 9; ++i) {
      const int neighbor = ranks[order[rank] + (((i / 3) - 1) * distances.width) + (i % 3) - 1];
      if (neighbor >= 0) neighbors.push_back(neighbor);
    }
    ranks[order[rank]] = rank;
    if (neighbors.empty()) continue;
    basins.merge_sets(rank, std::ranges::min(neighbors));
    for (const int neighbor : neighbors) {
      const float lower_peak = values[order[std::max(basins.find_root(rank), basins.find_root(neighbor))]];
      if (values[order[rank]] >= kMinSaddleRatio * lower_peak) basins.merge_sets(rank, neighbor);
    }
  }
  for (int& rank : ranks) rank = rank < 0 ? -1 : basins.find_root(rank);
  return ranks;
}

// The distance transform of the plan view of a point set.
struct PlanView {
  double cell_size_m = 0;
  Image<float> distances;  // In pixels.
  std::vector<int> pixel_of_point;
};

PlanView make_plan_view(const Points& points, double spacing_m) {
  constexpr int kPadding = 3;
  const Eigen::AlignedBox3d box = compute_bounds(points);
  PlanView view;
  view.cell_size_m = std::max(spacing_m, box.sizes().maxCoeff() / 1500);
  const auto get_pixel = [&](const Eigen::Vector3d& point) -> Eigen::Array2i {
    return ((point - box.min()).head<2>() / view.cell_size_m).array().round().cast<int>() + kPadding;
  };
  const Eigen::Array2i size = get_pixel(box.max()) + kPadding + 1;
  Mask mask(size.x(), size.y());
  for (const Eigen::Vector3d& point : points) {
    view.pixel_of_point.push_back((get_pixel(point).y() * size.x()) + get_pixel(point).x());
    mask.pixels[view.pixel_of_point.back()] = 1;
  }
  fill_small_holes(kMaxHoleAreaM2 / (view.cell_size_m * view.cell_size_m), mask);
  view.distances = compute_distance_transform(mask);
  return view;
}

// Groups of nodes with the lengths of their common boundaries.
class RegionGraph {
 public:
  RegionGraph(const SurfaceGraph& graph, std::vector<std::vector<int>> regions)
      : graph_(graph), regions_(std::move(regions)), boundary_lengths_m_(regions_.size()) {
    std::unordered_map<int, int> region_of_node;
    for (int region = 0; region < std::ssize(regions_); ++region) {
      for (const int node : regions_[region]) region_of_node[node] = region;
    }
    for (const auto& [node, region] : region_of_node) {
      for (const int neighbor : graph.neighbors[node]) {
        const auto other = region_of_node.find(neighbor);
        if (other == region_of_node.end() || other->second == region) continue;
        // About two rows of nodes on each side of a boundary are adjacent to the other side.
        boundary_lengths_m_[region][other->second] += 0.35 * graph.spacing_m;
        boundary_lengths_m_[other->second][region] += 0.35 * graph.spacing_m;
        break;
      }
    }
  }

  // Merges pairs of regions, the most strongly connected first, and returns the regions that remain.
  std::vector<std::vector<int>> merge_regions() && {
    for (int region = 0; region < std::ssize(regions_); ++region) enqueue_pairs(region);
    while (!queue_.empty()) {
      const auto [strength, a, b] = queue_.top();
      queue_.pop();
      if (boundary_lengths_m_[a].contains(b) && compute_connection_strength(a, b) >= strength)
        merge_pair(std::min(a, b), std::max(a, b));
    }
    std::erase_if(regions_, std::ranges::empty);
    return std::move(regions_);
  }

 private:
  [[nodiscard]] double compute_connection_strength(int a, int b) const {
    const double size_m = std::sqrt(graph_.compute_area_m2(std::min(regions_[a].size(), regions_[b].size())));
    return boundary_lengths_m_[a].at(b) / std::min(kMinContactRatio * size_m, kSufficientContactM);
  }

  void enqueue_pairs(int region) {
    for (const int other : std::views::keys(boundary_lengths_m_[region])) {
      if (const double strength = compute_connection_strength(region, other); strength >= 1)
        queue_.emplace(strength, region, other);
    }
  }

  void merge_pair(int target, int source) {
    regions_[target].append_range(std::exchange(regions_[source], {}));
    for (const auto& [other, length_m] : std::exchange(boundary_lengths_m_[source], {})) {
      boundary_lengths_m_[other].erase(source);
      if (other != target) boundary_lengths_m_[other][target] = boundary_lengths_m_[target][other] += length_m;
    }
    enqueue_pairs(target);
  }

  const SurfaceGraph& graph_;
  std::vector<std::vector<int>> regions_;
  std::vector<std::map<int, double>> boundary_lengths_m_;
  std::priority_queue<std::tuple<double, int, int>> queue_;
};

}  // namespace

// Andrew's monotone chain.
Footprint::Footprint(const Points& points) {
  Points sorted_points = points;
  for (Eigen::Vector3d& point : sorted_points) {
    point.z() = 0;
    bounds_.extend(point.head<2>());
  }
  std::ranges::sort(sorted_points, {}, [](const Eigen::Vector3d& point) { return std::pair(point.x(), point.y()); });
  for (int chain_index = 0; chain_index < 2; ++chain_index) {
    const std::size_t chain_start = corners_.size();
    for (const Eigen::Vector3d& point : sorted_points) {
      while (corners_.size() >= chain_start + 2 &&
             compute_orientation(corners_[corners_.size() - 2], corners_.back(), point) <= 0)
        corners_.pop_back();
      corners_.push_back(point);
    }
    if (sorted_points.size() > 1) corners_.pop_back();
    std::ranges::reverse(sorted_points);
  }
}

Footprint Footprint::compute_union(const Footprint& other) const {
  Points corners = corners_;
  corners.append_range(other.corners_);
  return Footprint(corners);
}

double Footprint::compute_distance_m(const Eigen::Vector3d& point) const {
  const Eigen::Vector3d projected(point.x(), point.y(), 0);
  bool is_inside = corners_.size() > 2;
  double distance_m = std::numeric_limits<double>::max();
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    const Eigen::Vector3d& start = corners_[i];
    const Eigen::Vector3d edge = corners_[(i + 1) % corners_.size()] - start;
    is_inside = is_inside && edge.cross(projected - start).z() >= 0;
    const double t = std::clamp(edge.dot(projected - start) / std::max(edge.squaredNorm(), 1e-18), 0.0, 1.0);
    distance_m = std::min(distance_m, (start + (t * edge) - projected).norm());
  }
  return is_inside ? 0 : distance_m;
}

double Footprint::compute_gap_m(const Footprint& other) const {
  double gap_m = std::numeric_limits<double>::max();
  for (const Eigen::Vector3d& corner : corners_) gap_m = std::min(gap_m, other.compute_distance_m(corner));
  for (const Eigen::Vector3d& corner : other.corners_) gap_m = std::min(gap_m, compute_distance_m(corner));
  return gap_m;
}

bool Footprint::contains(const Eigen::Vector3d& point, double margin_m) const {
  return bounds_.exteriorDistance(point.head<2>()) <= margin_m && compute_distance_m(point) <= margin_m;
}

double Footprint::compute_diameter_m() const {
  double diameter_m = 0;
  for (const Eigen::Vector3d& a : corners_) {
    for (const Eigen::Vector3d& b : corners_) diameter_m = std::max(diameter_m, (a - b).norm());
  }
  return diameter_m;
}

double Footprint::compute_width_m() const {
  if (corners_.size() < 3) return 0;
  double width_m = std::numeric_limits<double>::max();
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    const Eigen::Vector3d direction = (corners_[(i + 1) % corners_.size()] - corners_[i]).normalized();
    double extent_m = 0;
    for (const Eigen::Vector3d& corner : corners_)
      extent_m = std::max(extent_m, direction.cross(corner - corners_[i]).z());
    width_m = std::min(width_m, extent_m);
  }
  return width_m;
}

std::vector<int> remove_narrow_extensions(const SurfaceGraph& graph, const std::vector<int>& nodes, double radius_m) {
  const PlanView view = make_plan_view(gather_by_index(graph.points, nodes), graph.spacing_m);
  const double radius = std::ceil(radius_m / view.cell_size_m);
  Mask opened_mask(view.distances.width, view.distances.height);
  std::ranges::transform(view.distances.pixels, opened_mask.pixels.begin(),
                         [&](float distance) { return distance > radius ? 1 : 0; });
  for (int step = 0; step < radius; ++step) opened_mask = dilate_mask(opened_mask);
  return gather_by_index(
      nodes, filter_indices(nodes.size(), [&](int i) { return opened_mask.pixels[view.pixel_of_point[i]] != 0; }));
}

std::vector<std::vector<int>> split_at_constrictions(const SurfaceGraph& graph, const std::vector<int>& nodes) {
  const PlanView view = make_plan_view(gather_by_index(graph.points, nodes), graph.spacing_m);
  std::vector<std::vector<int>> basins =
      group_by_label(gather_by_index(compute_watershed(view.distances), view.pixel_of_point));
  for (std::vector<int>& basin : basins) basin = gather_by_index(nodes, basin);
  return basins.size() == 1 ? basins : RegionGraph(graph, std::move(basins)).merge_regions();
}

}  // namespace whittle
