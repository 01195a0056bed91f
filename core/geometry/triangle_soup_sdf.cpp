#include "core/geometry/triangle_soup_sdf.h"

#include <array>

#include "core/geometry/connected_components.h"

namespace whittle {
namespace {

constexpr float kNarrowBandVoxels = 3;            // Distances are exact within this distance of a face.
constexpr float kClosingRadiusVoxels = 1.3F;      // The flood fill does not pass gaps up to twice this wide.
constexpr float kMinHalfThicknessVoxels = 0.85F;  // Half the thickness of the thinnest sheet.
constexpr float kThickPartDepthVoxels = 2;        // A thick part is still inside at this depth below an edge.
constexpr std::array kNeighborIndexOffsets{1, -1, kGridSize, -kGridSize, kGridSize* kGridSize, -kGridSize* kGridSize};

class DistanceTriangle {
 public:
  explicit DistanceTriangle(const std::array<Eigen::Vector3f, 3>& corners) : corners_(corners) {
    normal_ = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    for (int i = 0; i < 3; ++i) {
      edges_[i] = corners[(i + 1) % 3] - corners[i];
      inward_normals_[i] = normal_.cross(edges_[i]).normalized();
      inverse_squared_lengths_[i] = 1 / std::max(edges_[i].squaredNorm(), 1e-12F);
    }
  }

  [[nodiscard]] bool has_area() const { return normal_.squaredNorm() > 0.5F; }

  // Returns whether `point_offset`, from `compute_offset`, starts on an edge or a vertex.
  [[nodiscard]] bool is_oblique(const Eigen::Vector3f& point_offset) const {
    return normal_.cross(point_offset).squaredNorm() > 0.01F * point_offset.squaredNorm();
  }

  // Returns the vector from the nearest point of the triangle to `point`.
  [[nodiscard]] Eigen::Vector3f compute_offset(const Eigen::Vector3f& point) const {
    Eigen::Vector3f best_offset = normal_ * normal_.dot(point - corners_[0]);
    float min_squared_distance = std::numeric_limits<float>::max();
    for (int i = 0; i < 3; ++i) {
      const Eigen::Vector3f relative = point - corners_[i];
      if (inward_normals_[i].dot(relative) >= 0) continue;
      const Eigen::Vector3f edge_offset =
          relative - edges_[i] * std::clamp(relative.dot(edges_[i]) * inverse_squared_lengths_[i], 0.0F, 1.0F);
      if (edge_offset.squaredNorm() < min_squared_distance) {
        min_squared_distance = edge_offset.squaredNorm();
        best_offset = edge_offset;
      }
    }
    return best_offset;
  }

  // Visits a slab around the triangle, in columns along the dominant axis of its normal.
  template <typename Visitor>
  void for_each_voxel_in_band(const Visitor& visit) const {
    const Eigen::AlignedBox3i box = get_padded_voxel_bounds(
        Eigen::AlignedBox3f(corners_[0]).extend(corners_[1]).extend(corners_[2]), kNarrowBandVoxels);
    if (box.isEmpty()) return;
    int axis = 0;
    const float half_span = kNarrowBandVoxels / normal_.cwiseAbs().maxCoeff(&axis);
    Eigen::AlignedBox3i column_bounds = box;
    column_bounds.min()[axis] = column_bounds.max()[axis] = 0;
    for_each_voxel(column_bounds, [&](Eigen::Vector3i voxel) {
      Eigen::Vector3f plane_point = voxel.cast<float>();
      plane_point[axis] = normal_.dot(corners_[0] - plane_point) / normal_[axis];
      for (int i = 0; i < 3; ++i) {
        if (inward_normals_[i].dot(plane_point - corners_[i]) < -half_span) return;
      }
      const int last_index = std::min(box.max()[axis], static_cast<int>(plane_point[axis] + half_span));
      voxel[axis] = std::max(box.min()[axis], static_cast<int>(plane_point[axis] - half_span) + 1);
      for (; voxel[axis] <= last_index; ++voxel[axis]) visit(voxel);
    });
  }

 private:
  std::array<Eigen::Vector3f, 3> corners_;
  std::array<Eigen::Vector3f, 3> edges_;
  std::array<Eigen::Vector3f, 3> inward_normals_;
  std::array<float, 3> inverse_squared_lengths_{};
  Eigen::Vector3f normal_;
};

Eigen::Vector3f to_voxel_position(int voxel_index) {
  return Eigen::Vector3i(voxel_index % kGridSize, voxel_index / kGridSize % kGridSize,
                         voxel_index / kGridSize / kGridSize)
      .cast<float>();
}

// Unsigned distances near the faces.
struct NarrowBand {
  SdfVolume distances{kFarOutside};
  std::vector<int> nearest_face_indices = std::vector<int>(distances.cells.size());
  std::vector<DistanceTriangle> triangles;
  std::vector<int> voxel_indices;

  explicit NarrowBand(const Mesh& voxel_space_mesh) {
    for (const Eigen::Vector3i& face : voxel_space_mesh.faces) {
      const auto get_corner = [&](int i) -> Eigen::Vector3f {
        return voxel_space_mesh.vertices[face[i]].cast<float>();
      };
      const DistanceTriangle triangle({get_corner(0), get_corner(1), get_corner(2)});
      if (triangle.has_area()) add_triangle(triangle);
    }
    const std::int8_t max_code = encode_distance(kNarrowBandVoxels);
    for (int i = 0; i < std::ssize(distances.cells); ++i) {
      if (distances.cells[i] < max_code) voxel_indices.push_back(i);
    }
  }

  void add_triangle(const DistanceTriangle& triangle) {
    triangle.for_each_voxel_in_band([&](const Eigen::Vector3i& voxel) {
      const int voxel_index = SdfVolume::to_index(voxel.x(), voxel.y(), voxel.z());
      const std::int8_t code = encode_distance(triangle.compute_offset(voxel.cast<float>()).norm());
      if (code >= distances.cells[voxel_index]) return;
      distances.cells[voxel_index] = code;
      nearest_face_indices[voxel_index] = static_cast<int>(triangles.size());
    });
    triangles.push_back(triangle);
  }

  [[nodiscard]] Eigen::Vector3f compute_nearest_face_offset(int voxel_index) const {
    return triangles[nearest_face_indices[voxel_index]].compute_offset(to_voxel_position(voxel_index));
  }
};

// Returns `kFarOutside` for the voxels that a sphere of radius `kClosingRadiusVoxels` can reach from the grid corner,
// and `kFarInside` elsewhere.
SdfVolume flood_fill_exterior(const NarrowBand& band) {
  SdfVolume signs;
  const std::int8_t radius = encode_distance(kClosingRadiusVoxels);
  std::ranges::transform(band.distances.cells, signs.cells.begin(),
                         [radius](std::int8_t code) { return code < radius ? kFarInside : kFarOutside; });
  fill_cavities(signs);
  return signs;
}

// Dilates the exterior in `signs` up to the faces, one layer at a time, without crossing a face.
void grow_exterior_to_faces(const NarrowBand& band, SdfVolume& signs) {
  const std::int8_t min_clearance = encode_distance(0.55F);
  for (int layer = 0; layer < 3; ++layer) {
    std::vector<int> new_exterior_indices;
    for (const int voxel_index : band.voxel_indices) {
      const auto is_connected_to_exterior = [&](int index_offset) {
        const int neighbor_index = voxel_index + index_offset;
        if (signs.cells[neighbor_index] < 0) return false;
        if (std::min(band.distances.cells[voxel_index], band.distances.cells[neighbor_index]) >= min_clearance)
          return true;
        const auto is_on_same_side = [&](int face_index) {
          return band.triangles[face_index]
                     .compute_offset(to_voxel_position(voxel_index))
                     .dot(band.triangles[face_index].compute_offset(to_voxel_position(neighbor_index))) > 0;
        };
        return band.distances.cells[neighbor_index] >= min_clearance &&
               is_on_same_side(band.nearest_face_indices[voxel_index]) &&
               is_on_same_side(band.nearest_face_indices[neighbor_index]);
      };
      if (signs.cells[voxel_index] < 0 && std::ranges::any_of(kNeighborIndexOffsets, is_connected_to_exterior))
        new_exterior_indices.push_back(voxel_index);
    }
    for (const int voxel_index : new_exterior_indices) signs.cells[voxel_index] = kFarOutside;
  }
}

// Interior faces must not create a surface, so depth is measured only to faces that are nearest to a nearby outside
// voxel.
float compute_interior_depth(int voxel_index, const NarrowBand& band, const SdfVolume& signs) {
  float depth = kNarrowBandVoxels;
  for (int step_count = 1; step_count <= 2 && depth == kNarrowBandVoxels; ++step_count) {
    for (const int index_offset : kNeighborIndexOffsets) {
      const int neighbor_index = voxel_index + (step_count * index_offset);
      if (neighbor_index < 0 || neighbor_index >= std::ssize(signs.cells) || signs.cells[neighbor_index] < 0) continue;
      depth = std::min(depth, band.triangles[band.nearest_face_indices[neighbor_index]]
                                  .compute_offset(to_voxel_position(voxel_index))
                                  .norm());
    }
  }
  return depth;
}

SdfVolume compute_signed_distances(const NarrowBand& band, const SdfVolume& signs) {
  SdfVolume result = signs;
  for (const int voxel_index : band.voxel_indices) {
    result.cells[voxel_index] = signs.cells[voxel_index] < 0
                                    ? encode_distance(-compute_interior_depth(voxel_index, band, signs))
                                    : band.distances.cells[voxel_index];
  }
  return result;
}

// Samples `exact_sdf` below each voxel's nearest face. In a thick part the sampled depth equals the probe depth; in a
// thin part it is smaller, and the surface is offset outward.
SdfVolume thicken_thin_parts(const NarrowBand& band, const SdfVolume& exact_sdf) {
  SdfVolume result = exact_sdf;
  for (const int voxel_index : band.voxel_indices) {
    const float distance = decode_distance(exact_sdf.cells[voxel_index]);
    if (distance < -kMinHalfThicknessVoxels) continue;
    const Eigen::Vector3f face_offset = band.compute_nearest_face_offset(voxel_index);
    const Eigen::Vector3f inward_direction = face_offset.normalized() * (distance < 0 ? 1 : -1);
    const float probe_distance = sample_sdf(
        exact_sdf, to_voxel_position(voxel_index) - face_offset + kMinHalfThicknessVoxels * inward_direction);
    result.cells[voxel_index] = encode_distance(
        distance - std::clamp((probe_distance + kMinHalfThicknessVoxels) / 2, 0.0F, kMinHalfThicknessVoxels));
    // The sample below a thick part's convex edge is also shallow. A voxel added there would be only diagonally
    // adjacent to the part, and become a separate component.
    if (distance > 0 && result.cells[voxel_index] < 0 &&
        band.triangles[band.nearest_face_indices[voxel_index]].is_oblique(face_offset) &&
        sample_sdf(exact_sdf, to_voxel_position(voxel_index) - face_offset + kThickPartDepthVoxels * inward_direction) <
            0)
      result.cells[voxel_index] = 0;
  }
  return result;
}

}  // namespace

SdfVolume compute_soup_sdf(const Mesh& mesh, const GridTransform& grid) {
  // The translation keeps axis-aligned faces off the voxel centers, where the sign would be undefined.
  const NarrowBand band(transform_mesh(mesh, Eigen::Translation3d(0.0013, 0.0017, 0.0019) * grid.voxel_from_world()));
  SdfVolume signs = flood_fill_exterior(band);
  grow_exterior_to_faces(band, signs);
  SdfVolume sdf = thicken_thin_parts(band, compute_signed_distances(band, signs));
  fill_cavities(sdf);
  return sdf;
}

}  // namespace whittle
