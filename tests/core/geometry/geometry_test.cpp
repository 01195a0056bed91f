#include "core/base/random.h"
#include "core/geometry/closed_mesh_sdf.h"
#include "core/geometry/connected_components.h"
#include "core/geometry/decimation.h"
#include "core/geometry/denoising.h"
#include "core/geometry/triangle_soup_sdf.h"
#include "core/synthesis/primitives.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

GridTransform make_centimeter_grid() { return {.voxel_m = 0.01}; }

double compute_soup_volume(const Mesh& soup) {
  const Mesh mesh = transform_mesh(extract_surface(compute_soup_sdf(soup, make_centimeter_grid())).mesh,
                                   make_centimeter_grid().world_from_voxel());
  EXPECT_TRUE(is_closed_and_outward_facing(mesh));
  const std::vector<double> volumes = compute_component_volumes(mesh);
  EXPECT_EQ(volumes.size(), 1);
  return volumes.at(0);
}

TEST(MarchingCubes, NoiseYieldsClosedMeshWithOneComponentPerVoxelComponent) {
  Random random(1);
  for (const double inside_fraction : {0.2, 0.5, 0.8}) {
    SdfVolume volume(kFarOutside);
    for_each_voxel({Eigen::Vector3i::Constant(52), Eigen::Vector3i::Constant(76)}, [&](const Eigen::Vector3i& voxel) {
      volume(voxel) = encode_distance(static_cast<float>(random.sample_uniform() - inside_fraction));
    });
    fill_cavities(volume);
    const Mesh mesh = extract_surface(volume).mesh;
    EXPECT_TRUE(is_closed_and_outward_facing(mesh));
    EXPECT_EQ(compute_component_volumes(mesh).size(), ConnectedComponents(volume, VoxelClass::kInside).count());
  }
}

TEST(MarchingCubes, VerticesHaveSubvoxelAccuracy) {
  const Annotation annotation = make_sphere_annotation();
  ASSERT_TRUE(is_closed_and_outward_facing(annotation.mesh()));
  for (const Eigen::Vector3d& vertex : annotation.mesh().vertices) ASSERT_NEAR(vertex.norm(), 0.3, 0.0006);
}

TEST(Denoising, ReducesNoiseWithoutShrinkageAndPreservesSharpEdges) {
  const auto evaluate_box_sdf = [](const Eigen::Vector3d& point) {
    return compute_box_sdf(point, Eigen::Vector3d::Constant(60), Eigen::Vector3d::Constant(10.3));
  };
  Random random(1);
  SdfVolume volume(kFarOutside);
  for_each_voxel({Eigen::Vector3i::Constant(45), Eigen::Vector3i::Constant(75)}, [&](const Eigen::Vector3i& voxel) {
    volume(voxel) = encode_distance(
        static_cast<float>(evaluate_box_sdf(voxel.cast<double>()) + random.sample_uniform(-0.25, 0.25)));
  });
  const SurfaceMesh noisy_surface = extract_surface(volume);
  const auto compute_errors = [&](const Points& points) {
    Eigen::ArrayXd distances(points.size());
    std::ranges::transform(points, distances.begin(), evaluate_box_sdf);
    return distances;
  };
  const Eigen::ArrayXd denoised_errors = compute_errors(denoise_vertices(noisy_surface.mesh, noisy_surface.graph, 6));
  EXPECT_LT(denoised_errors.abs().mean(), 0.6 * compute_errors(noisy_surface.mesh.vertices).abs().mean());
  EXPECT_NEAR(denoised_errors.mean(), 0, 0.05);
  EXPECT_GT(denoised_errors.minCoeff(), -0.6);
}

TEST(MarchingCubes, VoxelFacesEncloseInsideVoxels) {
  SdfVolume volume(kFarOutside);
  volume(63, 5, 5) = volume(64, 5, 5) = volume(9, 9, 9) = kFarInside;
  const Mesh mesh = extract_voxel_faces(volume, {});
  const std::vector<double> volumes = compute_component_volumes(mesh);
  EXPECT_EQ(mesh.faces.size(), 2 * (10 + 6));
  EXPECT_NEAR(std::reduce(volumes.begin(), volumes.end()), 3, 1e-9);
}

TEST(TriangleSoupSdf, PreservesVolumeRegardlessOfWindingAndInteriorFaces) {
  Mesh soup = make_box_mesh({-0.2, -0.303, -0.1}, {0.2, 0.297, 0.1});
  append_mesh(soup, make_box_mesh({-0.19, -0.1, -0.085}, {0.1, 0.1, 0.05}));
  for (std::size_t i = 0; i < soup.faces.size(); i += 3) soup.faces[i].reverseInPlace();
  EXPECT_NEAR(compute_soup_volume(soup), 0.4 * 0.6 * 0.2, 0.001);
}

TEST(TriangleSoupSdf, IgnoresFacesFarOutsideGrid) {
  Mesh soup = make_box_mesh({-0.2, -0.303, -0.1}, {0.2, 0.297, 0.1});
  append_mesh(soup, add_mirrored_copy(make_box_mesh({1e12, 0, 0}, {2e12, 0.1, 0.1}), 0));
  EXPECT_NEAR(compute_soup_volume(soup), 0.4 * 0.6 * 0.2, 0.001);
}

TEST(TriangleSoupSdf, ThickensOpenSheet) {
  const Mesh sheet{.vertices = {{-0.3, -0.3, 0}, {0.3, -0.3, 0.05}, {0.3, 0.3, 0.05}, {-0.3, 0.3, 0}},
                   .faces = {{0, 1, 2}, {0, 2, 3}}};
  EXPECT_NEAR(compute_soup_volume(sheet) / 0.36, 0.017, 0.004);
}

TEST(ClosedMeshSdf, RoundTripsThroughSurfaceExtraction) {
  const SdfVolume original_sdf = *make_sphere_annotation().state().shape;
  const SdfVolume reconstructed_sdf = compute_closed_mesh_sdf(extract_surface(original_sdf).mesh);
  for (std::size_t i = 0; i < original_sdf.cells.size(); ++i) {
    if (std::abs(static_cast<float>(original_sdf.cells[i])) < kStepsPerVoxel) {
      ASSERT_NEAR(reconstructed_sdf.cells[i], original_sdf.cells[i], kStepsPerVoxel / 4);
    } else {
      ASSERT_EQ(reconstructed_sdf.cells[i] < 0, original_sdf.cells[i] < 0);
    }
  }
}

TEST(Decimation, MeetsFaceLimitAndPreservesVolumeGenusAndComponents) {
  Annotation annotation = make_sphere_annotation();
  annotation.apply(make_scribble(make_orbit_view(0), StrokeMode::kErase, 0.1, {{0, 0.1}}));
  annotation.apply(make_scribble(make_orbit_view(1), StrokeMode::kErase, 0.04, {{-0.4, -0.15}, {0.4, -0.15}}));
  const Mesh& original_mesh = annotation.mesh();
  const auto compute_euler_characteristic = [](const Mesh& mesh) {
    return std::ssize(mesh.vertices) - (std::ssize(mesh.faces) / 2);
  };
  for (const std::size_t max_face_count : {5001, 400}) {
    const Mesh decimated_mesh = decimate_mesh(original_mesh, max_face_count);
    EXPECT_LE(decimated_mesh.faces.size(), max_face_count);
    EXPECT_GT(decimated_mesh.faces.size(), max_face_count - 4);
    ASSERT_TRUE(is_closed_and_outward_facing(decimated_mesh));
    EXPECT_EQ(compute_euler_characteristic(decimated_mesh), compute_euler_characteristic(original_mesh));
    ASSERT_EQ(compute_component_volumes(decimated_mesh).size(), 2);
    EXPECT_NEAR(std::ranges::max(compute_component_volumes(decimated_mesh)) /
                    std::ranges::max(compute_component_volumes(original_mesh)),
                1, 0.04);
  }
  EXPECT_TRUE(throws_input_error([&] { (void)decimate_mesh(original_mesh, 8); }, "faces"));
}

TEST(ViewFrustum, RayProjectionAndPlaneConversionsAreConsistent) {
  Random random(2);
  const GridTransform grid{.axes = Eigen::AngleAxisd(0.7, random.sample_normal_vector().normalized()).matrix(),
                           .center = {5, -2, 1},
                           .voxel_m = 0.01};
  const Eigen::Isometry3d pose = make_orbit_pose(grid.center + random.sample_normal_vector(0.3), 1, 0.4, 2.5);
  const Intrinsics intrinsics{.fx = 500, .fy = 520, .cx = 300, .cy = 250};
  for (const View& view :
       {View{.world_from_camera = pose}, View{.world_from_camera = pose, .intrinsics = intrinsics}}) {
    const ViewFrustum frustum(view, grid, 200, 1.2F);
    const Eigen::Vector3f voxel(20, 100, 45);
    const Eigen::Vector3d camera_point = pose.inverse() * grid.world_from_voxel() * voxel.cast<double>();
    const Eigen::Vector2d plane_point =
        view.intrinsics ? intrinsics.project(camera_point) : Eigen::Vector2d(camera_point.x(), -camera_point.y());
    const Eigen::Vector3f projected_point = frustum.project(voxel);
    EXPECT_LT((frustum.to_pixel(plane_point) - projected_point.head<2>()).norm(), 1e-3);
    EXPECT_LT((frustum.to_view_plane(projected_point.head<2>()) - plane_point).norm(), 1e-3);
    EXPECT_LT((frustum.cast_ray(projected_point.head<2>()).get_point(projected_point.z()) - voxel).norm(), 1e-3);
  }
}

}  // namespace
}  // namespace whittle::test
