#include "core/geometry/rasterizer.h"

#include <limits>

namespace whittle {
namespace {

constexpr float kBackgroundDepth = std::numeric_limits<float>::infinity();

void draw_triangle(const std::array<Eigen::Vector3f, 3>& corners, int face_index, RasterBuffers& target) {
  const auto& [a, b, c] = corners;
  const Eigen::Vector3f ab = b - a;
  const Eigen::Vector3f ac = c - a;
  const float area = (ab.x() * ac.y()) - (ab.y() * ac.x());
  if (!(std::abs(area) > 1e-9F)) return;
  const Eigen::Array2f size = Eigen::Array2i(target.depth.width, target.depth.height).cast<float>();
  const Eigen::Array2i min_pixel = a.cwiseMin(b).cwiseMin(c).head<2>().array().ceil().max(0.0F).min(size).cast<int>();
  const Eigen::Array2i max_pixel =
      a.cwiseMax(b).cwiseMax(c).head<2>().array().floor().min(size - 1).max(-1.0F).cast<int>();
  const Eigen::Vector2f s_gradient = Eigen::Vector2f(ac.y(), -ac.x()) / area;
  const Eigen::Vector2f t_gradient = Eigen::Vector2f(-ab.y(), ab.x()) / area;
  for (int y = min_pixel.y(); y <= max_pixel.y(); ++y) {
    for (int x = min_pixel.x(); x <= max_pixel.x(); ++x) {
      const Eigen::Vector2f offset = Eigen::Vector2i(x, y).cast<float>() - a.head<2>();
      const float s = s_gradient.dot(offset);
      const float t = t_gradient.dot(offset);
      constexpr float kEdgeTolerance = 1e-5F;  // Prevents rounding errors from opening cracks between faces.
      if (s < -kEdgeTolerance || t < -kEdgeTolerance || s + t > 1 + kEdgeTolerance) continue;
      const float depth = a.z() + (s * ab.z()) + (t * ac.z());
      if (depth >= target.depth(x, y)) continue;
      target.depth(x, y) = depth;
      target.face_index(x, y) = face_index;
    }
  }
}

// `project` returns a vertex's column, row and a depth that is linear in screen space.
template <typename ProjectFunction>
RasterBuffers rasterize_with_projection(const Mesh& mesh, const Eigen::Vector2i& size, const ProjectFunction& project) {
  std::vector<Eigen::Vector3f> projected_vertices(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, projected_vertices.begin(), project);
  RasterBuffers buffers{.depth = {size.x(), size.y(), kBackgroundDepth}, .face_index = {size.x(), size.y(), -1}};
  for (int i = 0; i < std::ssize(mesh.faces); ++i) {
    const Eigen::Vector3i& face = mesh.faces[i];
    draw_triangle({projected_vertices[face[0]], projected_vertices[face[1]], projected_vertices[face[2]]}, i, buffers);
  }
  return buffers;
}

}  // namespace

RasterBuffers rasterize_mesh(const Mesh& mesh, const Eigen::Isometry3d& world_from_camera, const Intrinsics& intrinsics,
                             const Eigen::Vector2i& size) {
  const Eigen::Isometry3d camera_from_world = world_from_camera.inverse();
  RasterBuffers buffers = rasterize_with_projection(mesh, size, [&](const Eigen::Vector3d& vertex) -> Eigen::Vector3f {
    const Eigen::Vector3d point = camera_from_world * vertex;
    if (point.z() < 1e-3) return Eigen::Vector3f::Constant(std::numeric_limits<float>::quiet_NaN());
    const Eigen::Vector2d pixel = intrinsics.project(point);
    return Eigen::Vector3d(pixel.x(), pixel.y(), -1 / point.z()).cast<float>();
  });
  for (float& depth : buffers.depth.pixels) depth = depth == kBackgroundDepth ? kBackgroundDepth : -1 / depth;
  return buffers;
}

RasterBuffers rasterize_mesh(const Mesh& mesh, const GridTransform& grid, const ViewFrustum& frustum) {
  const Eigen::Affine3d voxel_from_world = grid.voxel_from_world();
  return rasterize_with_projection(mesh, {frustum.size(), frustum.size()}, [&](const Eigen::Vector3d& vertex) {
    return frustum.project((voxel_from_world * vertex).cast<float>());
  });
}

}  // namespace whittle
