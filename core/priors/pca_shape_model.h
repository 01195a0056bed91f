#pragma once

// One category's shapes as deformations of a single base mesh.

#include "core/base/progress.h"
#include "core/geometry/mesh.h"

namespace whittle {

/// A linear shape model. Its shapes are z-up, oriented like the base mesh, centered on the origin and of unit diagonal.
struct PcaShapeModel {
  static constexpr int kModeCount = 15;
  using Coefficients = Eigen::Vector<double, kModeCount>;  ///< In standard deviations.

  Mesh mean;
  /// One column per mode, by decreasing variance: the vertex displacements at one standard deviation.
  Eigen::Matrix<double, Eigen::Dynamic, kModeCount> modes;

  [[nodiscard]] Mesh reconstruct_mesh(const Coefficients& coefficients) const;
  /// Returns the coefficients of the model shape nearest to `vertices`, which correspond to the base mesh's vertices.
  [[nodiscard]] Coefficients project_vertices(const Points& vertices) const;
};

/// A training mesh normalized to the model frame, and the base mesh's vertices registered to it.
struct RegisteredShape {
  Mesh mesh;
  Points registered_vertices;
  double registration_error = 0;
};

struct PcaTrainingResult {
  PcaShapeModel shape_model;
  std::vector<RegisteredShape> registered_shapes;  ///< Excludes the shapes with the largest registration errors.
  double explained_variance_ratio = 0;
};

inline constexpr std::size_t kMinTrainingMeshCount = 8;

/// Selects the medoid of the z-up `meshes` as the base mesh, registers it to each mesh, and computes the principal
/// components of the registered vertices. Throws `InputError` if there are fewer than `kMinTrainingMeshCount` meshes.
[[nodiscard]] PcaTrainingResult train_pca_shape_model(const std::vector<Mesh>& meshes,
                                                      const Progress& progress = ignore_progress);

}  // namespace whittle
