#pragma once

// Implemented here because ambiguous faces must be resolved with the 6-connectivity that the stroke constraints use;
// the closed-mesh guarantee depends on that.

#include "core/geometry/graph.h"
#include "core/geometry/volume.h"

namespace whittle {

using VoxelPoints = std::vector<Eigen::Vector3f>;

/// A mesh in voxel coordinates, with its edge graph and unit vertex normals.
struct SurfaceMesh {
  explicit SurfaceMesh(Mesh voxel_space_mesh)
      : mesh(std::move(voxel_space_mesh)), graph(mesh), normals(compute_vertex_normals(mesh)) {}

  Mesh mesh;
  MeshGraph graph;
  Points normals;
  /// From `extract_surface`: the vertices before relaxation, each within its cell, so that no two faces intersect.
  Points unrelaxed_vertices;
};

/// Returns the zero level set of `volume` as a closed, welded, outward-facing mesh with well-shaped faces and one
/// component per 6-connected voxel component; empty if no voxel is inside. The boundary voxels must be outside.
[[nodiscard]] SurfaceMesh extract_surface(const SdfVolume& volume);

/// Returns the zero crossings of `volume` between adjacent voxel centers: a dense surface sample, in voxel coordinates.
[[nodiscard]] VoxelPoints extract_surface_points(const SdfVolume& volume);

/// Returns the exposed faces of the inside voxels as an unwelded mesh in world meters.
[[nodiscard]] Mesh extract_voxel_faces(const SdfVolume& volume, const GridTransform& grid);

}  // namespace whittle
