#include "core/io/script.h"

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <sstream>

#include "core/base/file_system.h"
#include "core/formats/mesh_writers.h"
#include "core/project/detail/edit_json.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

using Json = nlohmann::json;

// Opens a depth frame of a planar square centered on the world origin, with the sphere predictor.
class ScriptTest : public testing::Test {
 protected:
  void SetUp() override {
    cv::Mat mask(120, 160, CV_8U, cv::Scalar(0));
    mask(cv::Rect(55, 35, 50, 50)) = 255;
    cv::Mat depth(mask.size(), CV_16U, cv::Scalar(0));
    open_request_ = {{"op", "open"},
                     {"depth", write_test_image("depth.png", depth.setTo(2000, mask))},
                     {"mask", write_test_image("mask.png", mask)},
                     {"depth_scale", 1000},
                     {"intrinsics", {150, 150, 79.5, 59.5}},
                     {"pose", {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, -2}, {0, 0, 0, 1}}}};
    ASSERT_EQ(send_request(open_request_.dump())["ok"], true);
  }

  [[nodiscard]] std::string write_test_image(const std::string& name, const cv::Mat& image) const {
    cv::imwrite((directory_ / name).string(), image);
    return (directory_ / name).string();
  }

  Json send_request(const std::string& line) {
    std::istringstream requests("\r\n" + line + "\r\n\n");
    std::ostringstream replies;
    run_script(session_, requests, replies);
    return Json::parse(replies.str());
  }

  // Expects that the error for `line` contains `expected_message`, and that the current snapshot is unchanged.
  void expect_error_reply(const std::string& line, const std::string& expected_message) {
    const std::shared_ptr<const Mesh> original_mesh = session_.annotation()->current().mesh;
    const Json reply = send_request(line);
    ASSERT_EQ(reply["ok"], false) << line;
    EXPECT_TRUE(reply["error"].get<std::string>().contains(expected_message)) << reply;
    EXPECT_EQ(session_.annotation()->current().mesh, original_mesh);
  }

  void expect_error_reply(Json request, const Json& patch, const std::string& expected_message) {
    request.merge_patch(patch);
    expect_error_reply(request.dump(), expected_message);
  }

  TestDirectory directory_;
  Session session_{make_sphere_predictor()};
  Json open_request_;
  Json erase_request_ =
      Json::parse(R"({"op": "scribble", "view": {"center": [0, 0, 0], "right": [0, 1, 0], "up": [0, 0, 1]},
                                "strokes": [{"mode": "erase", "width": 0.1, "points": [[0.1, 0.15]]}]})");
};

TEST_F(ScriptTest, EditsUndoesAndExportsInWorldFrame) {
  const auto export_to_bytes = [&] {
    EXPECT_EQ(send_request(Json{{"op", "export"}, {"path", directory_ / "out.ply"}}.dump())["ok"], true);
    return read_file(directory_ / "out.ply", 1 << 26);
  };
  const std::string original_bytes = export_to_bytes();
  EXPECT_EQ(send_request(erase_request_.dump())["ok"], true);
  const std::string edited_bytes = export_to_bytes();
  const Mesh mesh = read_mesh(directory_ / "out.ply");
  EXPECT_FALSE(covers_point(mesh, make_orbit_view(0), {0.1, 0.15}));
  EXPECT_TRUE(covers_point(mesh, make_orbit_view(0), {-0.1, 0.15}));
  EXPECT_TRUE(covers_point(mesh, make_orbit_view(0), {0.1, -0.15}));
  send_request(R"({"op": "undo"})");
  EXPECT_TRUE(export_to_bytes() == original_bytes);
  send_request(R"({"op": "redo"})");
  EXPECT_TRUE(export_to_bytes() == edited_bytes);
}

TEST_F(ScriptTest, ToolEditsRoundTripThroughAProjectFile) {
  const Json requests = Json::parse(R"([
      {"op": "symmetrize", "kind": "mirror", "point": [0, 0, 0], "normal": [1, 0, 0], "keep": [1, 0, 0]},
      {"op": "symmetrize", "kind": "rotation", "count": 3, "heights": [0, 0.2]},
      {"op": "section", "view": {"center": [0, 0, 0], "right": [0, 1, 0], "up": [0, 0, 1]}, "depth": [0, 0.5],
       "strokes": [{"mode": "erase", "width": 0.1, "points": [[0, 0]], "pressures": [], "lasso": false}]},
      {"op": "primitive", "kind": "cylinder", "subtract": true, "center": [0, 0.3, 0], "size": [0.1, 0.1, 0.2],
       "right": [1, 0, 0], "up": [0, 1, 0]},
      {"op": "cut", "point": [0, 0, 0.2], "normal": [0, 0, 1]},
      {"op": "push-pull", "at": [0, 0, 0.2], "distance": -0.03},
      {"op": "brush", "mode": "flatten", "points": [[-0.3, 0, 0]], "radius": 0.05}])");
  Json expected_history = Json::array({"guess"});
  for (const Json& request : requests) {
    const Json reply = send_request(request.dump());
    ASSERT_EQ(reply["ok"], true) << reply;
    expected_history.push_back(request["op"]);
  }
  expect_error_reply(requests[0], {{"kind", "radial"}}, R"("mirror", "rotation" or "revolution")");
  expect_error_reply(requests[1], {{"count", nullptr}}, R"(no "count")");
  expect_error_reply(requests[4], {{"at", 1}}, "unknown field");
  const Mesh expected_mesh = session_.annotation()->mesh();
  send_request(Json{{"op", "save"}, {"path", directory_ / "tools.whittle"}}.dump());
  send_request(R"({"op": "new"})");
  send_request(Json{{"op", "load"}, {"path", directory_ / "tools.whittle"}}.dump());
  EXPECT_EQ(send_request(R"({"op": "list"})")["history"], expected_history);
  EXPECT_TRUE(session_.annotation()->mesh() == expected_mesh);
  Json loaded_requests = Json::array();
  for (const auto& edit : session_.annotation()->current().edits) loaded_requests.push_back(to_json(edit->change));
  EXPECT_EQ(loaded_requests, requests);
}

TEST_F(ScriptTest, PhotoViewStrokesUsePixelCoordinates) {
  send_request(
      R"({"op": "scribble", "view": "photo", "strokes": [{"mode": "erase", "width": 6, "points": [[90, 50]]}]})");
  const View photo_view = session_.annotation()->state().observation->frame.value().view();
  EXPECT_FALSE(covers_point(session_.annotation()->mesh(), photo_view, {90, 50}));
  EXPECT_TRUE(covers_point(session_.annotation()->mesh(), photo_view, {90, 70}));
}

TEST_F(ScriptTest, MirrorsDragAndLimitsExportFaceCount) {
  EXPECT_TRUE(send_request(R"({"op": "mirror"})").contains("mirror"));
  send_request(R"({"op": "mirror", "point": [0, 0, 0], "normal": [0, 2, 0]})");
  EXPECT_EQ(send_request(R"({"op": "drag", "from": [0, 0.3, 0], "to": [0, 0.34, 0], "reach": 0.2})")["ok"], true);
  for (const double y : {-0.34, 0.34})
    EXPECT_EQ(std::ranges::count(session_.annotation()->mesh().vertices, Eigen::Vector3d(0, y, 0)), 1);
  EXPECT_FALSE(send_request(R"({"op": "mirror", "on": false})").contains("mirror"));
  send_request(Json{{"op", "export"}, {"path", directory_ / "few.obj"}, {"faces", 300}}.dump());
  EXPECT_EQ(read_mesh(directory_ / "few.obj").faces.size(), 300);
  expect_error_reply(R"({"op": "drag", "from": [0, 0.3, 0], "to": [0, 0.3, 0], "reach": 0})", "reach must be positive");
  expect_error_reply(R"({"op": "mirror", "point": [0, 0, 0], "normal": [0, 0, 0]})", "not zero");
  expect_error_reply({{"op", "export"}, {"path", directory_ / "few.obj"}}, {{"faces", 2.5}}, "a positive integer");
}

TEST_F(ScriptTest, InvalidInputsReportCauseAndPreserveState) {
  send_request(erase_request_.dump());
  const std::string depth_bytes = read_file(directory_ / "depth.png", 1 << 20);
  const cv::Mat zeros(120, 160, CV_16U, cv::Scalar(0));
  const std::vector<std::pair<Json, std::string>> cases{
      {{{"depth", directory_ / "gone.png"}}, "gone.png does not exist"},
      {{{"depth", directory_.create_file("cut.png", depth_bytes.substr(0, depth_bytes.size() / 2))}},
       "cut.png is truncated"},
      {{{"depth", directory_.create_file("nothing.png", "")}}, "nothing.png is empty"},
      {{{"depth", directory_ / ""}}, "is not a file"},
      {{{"depth", directory_ / "mask.png"}}, "not a depth image"},
      {{{"depth", write_test_image("zero.png", zeros)}}, "every pixel is zero"},
      {{{"mask", write_test_image("none.png", zeros)}}, "none.png is empty"},
      {{{"mask", write_test_image("small.png", zeros.rowRange(0, 60))}}, "small.png is 160x60, but the depth image"},
      {{{"image", write_test_image("narrow.png", zeros.colRange(0, 60))}}, "narrow.png is 60x120"},
      {{{"mask", nullptr}}, "a mask or a box"},
      {{{"mask", nullptr}, {"box", {0, 0, 20, 20}}}, "no depth inside the box"},
      {{{"mask", nullptr}, {"box", {500, 500, 600, 600}}}, "the box is empty"},
      {{{"depth_scale", 0}}, "depth scale"},
      {{{"depth_scale", nullptr}}, "no \"depth_scale\""},
      {{{"intrinsics", {1, 2, 3}}}, "\"intrinsics\" must be a list of 4 numbers"},
      {{{"up", {0, 0, 0}}}, "up direction"},
      {{{"Up", {0, 0, 1}}}, "unknown field \"Up\""},
      {{{"pose", {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, -2, 1}}}}, "the pose must be"}};
  for (const auto& [patch, expected_message] : cases) expect_error_reply(open_request_, patch, expected_message);
  EXPECT_EQ(send_request(R"({"op": "undo"})")["ok"], true);
}

TEST_F(ScriptTest, InvalidRequestsReportCauseAndPreserveState) {
  expect_error_reply("{\"op\": \xff", "not valid JSON");
  expect_error_reply("[1]", "must be an object");
  expect_error_reply("[[]]", "must be an object");
  expect_error_reply(R"({"op": "fly"})", "unknown op \"fly\"");
  expect_error_reply(R"({"op": "undo"})", "nothing to undo");
  expect_error_reply(R"({"op": "open", "center": [0, 0, 0], "size": -1})", "size");
  expect_error_reply({{"op", "export"}}, {{"path", directory_ / "out.fbx"}}, ".glb, .stl or .usdz");
  expect_error_reply({{"op", "export"}}, {{"path", directory_ / "nowhere/out.obj"}}, "cannot write");
  expect_error_reply(erase_request_, {{"view", {{"up", {0, 1, 0}}}}}, "right angles");
  expect_error_reply(erase_request_, {{"strokes", Json::array()}}, "no strokes");
  const auto make_stroke_patch = [&](const Json& patch) {
    Json stroke_json = erase_request_["strokes"][0];
    stroke_json.merge_patch(patch);
    return Json{{"strokes", {stroke_json}}};
  };
  expect_error_reply(erase_request_, make_stroke_patch({{"mode", "smudge"}}), "\"mode\" must be");
  expect_error_reply(erase_request_, make_stroke_patch({{"width", 0}}), "width");
  expect_error_reply(erase_request_, make_stroke_patch({{"points", Json::array()}}), "no points");
  expect_error_reply(erase_request_, make_stroke_patch({{"points", {{1e300, 0}}}}), "far out of view");
  expect_error_reply(erase_request_, make_stroke_patch({{"mode", "add"}, {"points", {{50, 0}}}}),
                     "too far from the object");
}

TEST_F(ScriptTest, ExportDoesNotOverwriteInputScan) {
  write_mesh(make_sphere_annotation().mesh(), directory_ / "scan.ply");
  ASSERT_EQ(send_request(Json{{"op", "open"}, {"points", directory_ / "scan.ply"}}.dump())["ok"], true);
  expect_error_reply({{"op", "export"}}, {{"path", directory_ / "./scan.ply"}}, "is an input of this project");
}

TEST_F(ScriptTest, SavesLoadsAndListsProjectObjects) {
  const Json save_request{{"op", "save"}, {"path", directory_ / "work.whittle"}};
  send_request(erase_request_.dump());
  send_request(R"({"op": "describe", "label": "ball", "status": "Flagged"})");
  ASSERT_EQ(send_request(save_request.dump())["ok"], true);
  EXPECT_EQ(send_request(R"({"op": "open", "beside": [40, 20, 120, 100]})")["object"], 2);
  send_request(R"({"op": "select", "object": 1})");
  send_request(Json{{"op", "mask"}, {"path", directory_ / "mask.png"}}.dump());
  send_request(R"({"op": "retract", "step": 1})");
  send_request(R"({"op": "go-to", "step": 2})");
  EXPECT_FALSE(send_request(R"({"op": "new"})").contains("object"));
  send_request(Json{{"op", "load"}, {"path", save_request["path"]}}.dump());
  const Json list_reply = send_request(R"({"op": "list"})");
  EXPECT_EQ(list_reply["object"], 1);
  EXPECT_EQ(list_reply["step"], 2);
  EXPECT_EQ(list_reply["history"], Json({"guess", "erase", "mask", "retract"}));
  EXPECT_EQ(list_reply["objects"][0]["label"], "ball");
  EXPECT_EQ(list_reply["objects"][0]["status"], "flagged");
  EXPECT_EQ(send_request(R"({"op": "remove", "object": 1})")["object"], 2);
  erase_request_["view"] = send_request(R"({"op": "suggest"})")["view"];
  EXPECT_EQ(send_request(erase_request_.dump())["ok"], true);
  expect_error_reply(R"({"op": "select", "object": 1})", "no object 1");
  expect_error_reply(R"({"op": "describe", "status": "nearly"})", "status must be to do");
  expect_error_reply(Json{{"op", "load"}, {"path", directory_ / "mask.png"}}.dump(), "not a Whittle project");
  expect_error_reply(Json{{"op", "save"}, {"path", directory_ / "mask.png"}}.dump(), "not a Whittle project");
}

}  // namespace
}  // namespace whittle::test
