// Tests rooms, silhouettes and initial meshes through script mode, with the bundled weights.

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/formats/mesh_writers.h"
#include "core/io/script.h"
#include "core/synthesis/primitives.h"
#include "core/synthesis/sample_scene.h"
#include "tests/fixtures/dataset_files.h"
#include "tests/models/bundled_weights.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using Json = nlohmann::json;

class SceneScriptTest : public testing::Test {
 protected:
  Json send_request(const Json& request) {
    std::istringstream requests(request.dump());
    std::ostringstream responses;
    run_script(session_, requests, responses);
    Json response = Json::parse(responses.str());
    EXPECT_EQ(response["ok"], true) << request << response;
    return response;
  }

  [[nodiscard]] const Mesh& mesh() const { return session_.annotation()->mesh(); }
  [[nodiscard]] static double compute_chamfer_distance(const Mesh& shape, const Mesh& ground_truth) {
    return GroundTruthMesh(ground_truth, Eigen::Matrix3d::Identity()).compute_metrics(shape).value().chamfer_distance;
  }

  TestDirectory directory_;
  Session session_{load_bundled_predictor()};
};

TEST_F(SceneScriptTest, RoomObjectsKeepTheirPosesThroughPredictCopySaveAndExport) {
  const SyntheticRoom room(5, 240);
  const std::filesystem::path scene_directory = directory_ / "scene0000_00";
  write_scannet(room, scene_directory);
  write_sens(room, scene_directory / "scene0000_00.sens");
  write_scan2cad(room, "scene0000_00", directory_ / "cad");
  const Json open_response = send_request({{"op", "open"},
                                           {"dataset", scene_directory},
                                           {"scan2cad", directory_ / "cad/annotations.json"},
                                           {"shapenet", directory_ / "cad/shapenet"}});
  ASSERT_EQ(open_response["items"].size(), 5);
  send_request({{"op", "open"}, {"item", 5}});
  EXPECT_LT(send_request({{"op", "compare"}})["scores"]["chamfer"], 0.035);
  EXPECT_NEAR(compute_bounds(mesh().vertices).min().z(), 0.1, 0.012);

  write_mesh(room.objects[5].mesh, directory_ / "chair.ply");
  send_request({{"op", "start-from"}, {"mesh", directory_ / "chair.ply"}, {"fit", false}});
  EXPECT_EQ(send_request({{"op", "copy"}})["changed"], Json({2, 3}));
  EXPECT_EQ(send_request({{"op", "guess-all"}})["changed"], Json({4, 5}));
  for (const ObjectInfo& object : session_.project()->objects()) {
    const Mesh& ground_truth = room.objects[std::stoi(object.dataset_location->item_key)].mesh;
    EXPECT_LT(compute_chamfer_distance(*session_.project()->load_mesh(object.id), ground_truth),
              object.label == "chair" ? 0.02 : 0.08)
        << object.id;
  }

  send_request({{"op", "save"}, {"path", directory_ / "room.whittle"}});
  std::filesystem::remove_all(scene_directory);
  send_request({{"op", "new"}});
  send_request({{"op", "load"}, {"path", directory_ / "room.whittle"}});
  send_request({{"op", "export"}, {"path", directory_ / "room.glb"}, {"scene", true}, {"frame", "aligned"}});
  Mesh ground_truth;
  for (const SceneObject& scene_object : std::span(room.objects).subspan(SyntheticRoom::kFirstObjectIndex))
    append_mesh(ground_truth, scene_object.mesh);
  const Eigen::AlignedBox3d expected_bounds =
      compute_bounds(transform_mesh(ground_truth, room.world_from_aligned.inverse()).vertices);
  const Eigen::AlignedBox3d exported_bounds = compute_bounds(read_mesh(directory_ / "room.glb").vertices);
  EXPECT_LT(
      (exported_bounds.min() - expected_bounds.min()).norm() + (exported_bounds.max() - expected_bounds.max()).norm(),
      0.1);
}

TEST_F(SceneScriptTest, BoxInOneFrameSelectsPointsFromAllFrames) {
  const SyntheticRoom room(1, 240);
  write_frame_directory(room, FrameFileLayout::kOpen3d, directory_ / "frames");
  const Mesh& ground_truth = room.objects[5].mesh;
  const Eigen::AlignedBox3d projected_bounds =
      compute_bounds(room.render_frame(1).view().project(ground_truth.vertices));
  send_request({{"op", "open"}, {"dataset", directory_ / "frames"}});
  const Json box{{projected_bounds.min().x() - 5, projected_bounds.min().y() - 5},
                 {projected_bounds.max().x() + 5, projected_bounds.max().y() + 5}};
  send_request({{"op", "pick"}, {"gestures", Json::array({{{"frame", 1}, {"points", box}}})}});
  EXPECT_LT(compute_chamfer_distance(mesh(), ground_truth), 0.03);
  const Observation full_observation = *session_.annotation()->state().observation;
  EXPECT_GE(full_observation.auxiliary_frames.size(), 2);

  Mask upper_half_mask = make_object_mask(full_observation.frame.value(), full_observation.selection);
  for (std::ptrdiff_t left = std::ranges::count(upper_half_mask.pixels, 1) / 2;
       std::uint8_t& pixel : upper_half_mask.pixels)
    pixel = pixel != 0 && left-- > 0 ? 1 : 0;
  session_.perform(Action(Reselect{upper_half_mask}));
  const Observation& partial_observation = *session_.annotation()->state().observation;
  EXPECT_EQ(partial_observation.auxiliary_frames.size(), full_observation.auxiliary_frames.size());
  EXPECT_GT(compute_robust_bounds(partial_observation.surface.points, 0.05).min().z(),
            compute_robust_bounds(full_observation.surface.points, 0.05).min().z() + 0.15);
}

TEST_F(SceneScriptTest, UneditedPredictionIsClippedByFinishedNeighbor) {
  const SyntheticRoom room(2);
  write_scannet(room, directory_ / "scene0000_00");
  send_request({{"op", "open"}, {"dataset", directory_ / "scene0000_00"}});
  send_request({{"op", "guess-all"}});
  const Eigen::AlignedBox3d table_bounds = session_.project()->get_object(2).mesh_bounds;
  const Eigen::AlignedBox3d chair_bounds = session_.project()->get_object(1).mesh_bounds;
  ASSERT_GT(table_bounds.center().x(), chair_bounds.max().x());
  write_mesh(make_box_mesh(chair_bounds.min().cwiseMin(table_bounds.min()).array() - 0.1,
                           {table_bounds.center().x(), table_bounds.max().y() + 0.1, 1.3}),
             directory_ / "crate.obj");
  send_request({{"op", "start-from"}, {"mesh", directory_ / "crate.obj"}, {"fit", false}});
  send_request({{"op", "describe"}, {"status", "done"}});
  EXPECT_NEAR(session_.project()->get_object(2).mesh_bounds.min().x(), table_bounds.center().x(), 0.03);
  EXPECT_EQ(send_request({{"op", "select"}, {"object", 2}})["step"], 0);
  EXPECT_TRUE(is_closed_and_outward_facing(mesh()));
}

TEST_F(SceneScriptTest, SilhouettePredictionIsAlignedWithGroundTruth) {
  write_pix3d(directory_ / "set", 1, 1);
  send_request({{"op", "open"}, {"dataset", directory_ / "set"}, {"item", "img/chair/0.png"}});
  EXPECT_TRUE(is_closed_and_outward_facing(mesh()));
  EXPECT_LT(send_request({{"op", "compare"}})["scores"]["chamfer"], kAccuracyGate * 0.0593);
}

TEST_F(SceneScriptTest, OpenMeshIsClosedAndEditedOnlyNearStroke) {
  Mesh soup = make_sample_scene().mesh;
  append_mesh(soup, make_box_mesh({-0.1, -0.1, 0.3}, {0.1, 0.1, 0.6}));
  soup.faces.pop_back();
  for (std::size_t i = 0; i < soup.faces.size(); i += 2) soup.faces[i].reverseInPlace();
  write_mesh(transform_mesh(soup, Eigen::Affine3d(Eigen::Scaling(1000.0))), directory_ / "soup.stl");
  EXPECT_TRUE(throws_input_error([&] { session_.perform(Source(MeshSource{.mesh = directory_ / "soup.stl"})); },
                                 "give its units"));
  send_request({{"op", "open"}, {"mesh", directory_ / "soup.stl"}, {"units", "MM"}});
  EXPECT_TRUE(is_closed_and_outward_facing(mesh()));
  EXPECT_LT(compute_chamfer_distance(mesh(), soup), 0.02);

  const Mesh original_mesh = mesh();
  const Scribble erase_scribble = make_scribble(make_orbit_view(kPi / 2), StrokeMode::kErase, 0.06, {{0, 0.85}});
  ASSERT_TRUE(covers_point(mesh(), erase_scribble.view, {0, 0.85}));
  session_.perform(Action(erase_scribble));
  EXPECT_FALSE(covers_point(mesh(), erase_scribble.view, {0, 0.85}));
  EXPECT_TRUE(covers_point(mesh(), erase_scribble.view, {0.08, 0.85}));
  const KdTree tree(mesh().vertices);
  EXPECT_EQ(compute_fraction_if(original_mesh.vertices,
                                [&](const auto& vertex) {
                                  return vertex.z() < 0.7 &&
                                         (mesh().vertices[tree.find_nearest_index(vertex)] - vertex).norm() > 0.003;
                                }),
            0);

  const Eigen::AlignedBox3d original_bounds = compute_bounds(mesh().vertices);
  send_request({{"op", "move"}, {"shift", {2, 0, 0}}, {"scale", 0.5}});
  EXPECT_TRUE(compute_bounds(mesh().vertices).sizes().isApprox(original_bounds.sizes() / 2));
  EXPECT_NEAR(compute_bounds(mesh().vertices).center().x(), 2, 0.01);
}

TEST_F(SceneScriptTest, FittedMeshMatchesObservationAndSurvivesReload) {
  const Mesh ground_truth = make_sample_scene().mesh;
  write_mesh(transform_mesh(ground_truth, Eigen::Translation3d(7, 8, 9) *
                                              Eigen::AngleAxisd(-kPi / 2, Eigen::Vector3d::UnitX()) *
                                              Eigen::AngleAxisd(2, Eigen::Vector3d::UnitZ()) * Eigen::Scaling(37.0)),
             directory_ / "cad.obj");
  send_request({{"op", "open"}, {"sample", true}});
  send_request({{"op", "start-from"}, {"mesh", directory_ / "cad.obj"}});
  EXPECT_LT(compute_chamfer_distance(mesh(), ground_truth), 0.025);
  const Mesh fitted_mesh = mesh();
  send_request({{"op", "move"}, {"turn", 30}});
  send_request({{"op", "save"}, {"path", directory_ / "work.whittle"}});
  send_request({{"op", "new"}});
  send_request({{"op", "load"}, {"path", directory_ / "work.whittle"}});
  EXPECT_EQ(send_request({{"op", "list"}})["history"], Json({"guess", "start-from", "move"}));
  send_request({{"op", "retract"}, {"step", 2}});
  EXPECT_TRUE(mesh() == fitted_mesh);
}

}  // namespace
}  // namespace whittle::test
