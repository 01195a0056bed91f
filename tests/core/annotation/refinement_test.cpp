#include "core/annotation/inference.h"
#include "core/base/random.h"
#include "core/geometry/self_intersections.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

// Predicts two parallel plates, and vertex displacements that differ on every call.
class NoisyRefinementPredictor : public ConstantPredictor {
 public:
  NoisyRefinementPredictor()
      : ConstantPredictor([](const Eigen::Vector3d& point) {
          return compute_box_sdf(point.cwiseAbs(), {0, 0, 0.015}, {0.2, 0.2, 0.008});
        }) {}

  [[nodiscard]] Points predict_vertex_displacements(const ShapeState& /*state*/,
                                                    const SurfaceMesh& surface) const override {
    Points displacements(surface.mesh.vertices.size());
    for (Eigen::Vector3d& displacement : displacements) displacement = random_.sample_normal_vector(0.8);
    return displacements;
  }

 private:
  mutable Random random_{7};
};

std::vector<int> find_all_intersecting_faces(const Mesh& mesh) {
  return find_intersecting_faces(mesh, std::vector(mesh.vertices.size(), true));
}

TEST(SelfIntersections, AreFoundOnlyWhereAnEdgeCrossesAFace) {
  Mesh mesh{.vertices = {{10, 10, 10}, {12, 10, 10}, {10, 12, 10}, {10.5, 10.5, 9}, {10.5, 10.5, 11}, {9, 9, 10.5}},
            .faces = {{0, 1, 2}, {3, 4, 5}}};
  EXPECT_FALSE(find_all_intersecting_faces(mesh).empty());
  mesh.vertices[3].z() = 10.1;
  EXPECT_TRUE(find_all_intersecting_faces(mesh).empty());
}

TEST(Refinement, NoisyDisplacementsCauseNoSelfIntersection) {
  const Annotation annotation(*make_sphere_annotation().state().observation,
                              std::make_shared<NoisyRefinementPredictor>());
  ASSERT_FALSE(annotation.mesh().empty());
  EXPECT_TRUE(find_all_intersecting_faces(transform_mesh(annotation.mesh(), annotation.state().grid.voxel_from_world()))
                  .empty());
}

TEST(Refinement, VerticesAwayFromAChangeAreBitIdentical) {
  const auto predictor = std::make_shared<NoisyRefinementPredictor>();
  const Annotation annotation(*make_sphere_annotation().state().observation, predictor);
  ShapeState state = annotation.state();
  SdfVolume shape = *state.shape;
  for_each_voxel({Eigen::Vector3i(76, 0, 0), Eigen::Vector3i(127, 127, 127)},
                 [&](const Eigen::Vector3i& voxel) { shape(voxel) = kFarOutside; });
  state.shape = std::make_shared<SdfVolume>(shape);
  const Mesh mesh = update_refined_mesh(&annotation.current(), state, *predictor, {});
  const auto filter_distant_vertices = [](Points vertices) {
    std::erase_if(vertices, [](const Eigen::Vector3d& vertex) { return vertex.x() > 0; });
    return vertices;
  };
  EXPECT_LT(compute_bounds(mesh.vertices).max().x(), 0.16);
  EXPECT_TRUE(filter_distant_vertices(mesh.vertices) == filter_distant_vertices(annotation.mesh().vertices));
}

}  // namespace
}  // namespace whittle::test
