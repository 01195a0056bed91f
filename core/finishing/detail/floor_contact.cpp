#include "core/finishing/detail/floor_contact.h"

#include <algorithm>
#include <ranges>

namespace whittle::finishing {
namespace {

constexpr double kMaxFootHeight = 2;  // Above the lowest point, in voxels.
constexpr double kMaxFloorDistance = 1.5;
constexpr double kSoleThickness = 0.8;
constexpr double kMaxFootArea = 60;
constexpr double kMaxBaseDisplacement = 0.5;  // For a sole that is larger than a foot.

struct Sole {
  std::vector<int> faces;
  double height = 0;
  double area = 0;
};

// Returns the downward-facing faces that are connected to `seed`, and sets `is_visited` for them.
std::vector<int> flood_downward_faces(const Surface& surface, const Points& normals, int seed,
                                      std::vector<bool>& is_visited) {
  std::vector<int> faces{seed};
  is_visited[seed] = true;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    for (const int neighbor : surface.adjacent_faces[faces[i]]) {
      if (is_visited[neighbor] || normals[neighbor].z() > -0.5) continue;
      is_visited[neighbor] = true;
      faces.push_back(neighbor);
    }
  }
  return faces;
}

// Returns the connected downward-facing patches that are planar or small, and local minima near the lowest point.
std::vector<Sole> find_soles(const Surface& surface, const Points& normals, const Segmentation& segmentation) {
  const double max_height = compute_bounds(surface.mesh.vertices).min().z() + kMaxFootHeight;
  std::vector<std::pair<double, int>> seeds;
  for (int face = 0; face < surface.get_face_count(); ++face) {
    if (surface.centroids[face].z() < max_height && normals[face].z() < -0.5)
      seeds.emplace_back(surface.centroids[face].z(), face);
  }
  std::ranges::sort(seeds);
  std::vector<Sole> soles;
  std::vector<bool> is_visited(normals.size());
  for (const int seed : std::views::values(seeds)) {
    if (is_visited[seed]) continue;
    const double min_height = surface.centroids[seed].z();
    Sole sole{.faces = flood_downward_faces(surface, normals, seed, is_visited)};
    const auto is_horizontal = [&](int face) {
      return segmentation.labels[face] != kFreeForm &&
             segmentation.planes[segmentation.labels[face]].normal().z() < -1 + 1e-12;
    };
    const auto planar_face = std::ranges::find_if(sole.faces, [&](int face) {
      return is_horizontal(face) && surface.centroids[face].z() < min_height + kSoleThickness;
    });
    if (planar_face != sole.faces.end()) {
      const int label = segmentation.labels[*planar_face];
      sole.height = segmentation.planes[label].offset();
      std::erase_if(sole.faces, [&](int face) { return segmentation.labels[face] != label; });
    } else {
      std::erase_if(sole.faces, [&](int face) { return surface.centroids[face].z() > min_height + kSoleThickness; });
      sole.height = min_height;
    }
    for (const int face : sole.faces) sole.area += surface.areas[face];
    if (sole.area <= kMaxFootArea || segmentation.labels[sole.faces[0]] != kFreeForm) soles.push_back(std::move(sole));
  }
  return soles;
}

}  // namespace

void level_feet(const Surface& surface, const Points& normals, const std::optional<Plane>& floor,
                Segmentation& segmentation) {
  std::vector<Sole> soles = find_soles(surface, normals, segmentation);
  if (soles.empty() || (soles.size() == 1 && segmentation.labels[soles[0].faces[0]] == kFreeForm)) return;
  std::vector<double> heights;
  heights.reserve(soles.size());
  for (const Sole& sole : soles) heights.push_back(sole.height);
  std::ranges::sort(heights);
  double height = heights[(heights.size() - 1) / 2];
  if (floor && floor->normal().z() > 0.999) {
    Eigen::Vector3d point = compute_bounds(surface.mesh.vertices).center();
    point.z() = height;
    if (floor->absDistance(point) < kMaxFloorDistance) height -= floor->signedDistance(point);
  }
  const auto label = static_cast<int>(segmentation.planes.size());
  segmentation.planes.emplace_back(-Eigen::Vector3d::UnitZ(), height);
  for (const Sole& sole : soles) {
    const auto can_move = [&](int face) {
      return std::abs(sole.height - height) <= surface.get_max_displacement(face);
    };
    if (std::abs(sole.height - height) > (sole.area > kMaxFootArea ? kMaxBaseDisplacement : kMaxFootHeight) ||
        !std::ranges::all_of(sole.faces, can_move))
      continue;
    for (const int face : sole.faces) segmentation.labels[face] = label;
  }
}

}  // namespace whittle::finishing
