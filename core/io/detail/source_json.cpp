#include "core/io/detail/source_json.h"

#include "core/formats/camera_files.h"
#include "core/formats/detail/geometry_json.h"

namespace whittle {
namespace {

FrameSource parse_frame_source(const JsonField& request) {
  request.check_allowed_keys(
      {"op", "depth", "depth_scale", "intrinsics", "intrinsics_size", "image", "mask", "mask_id", "box", "pose", "up"});
  FrameSource source;
  source.depth = request["depth"].get_string();
  source.depth_scale = request["depth_scale"].get_number();
  const CameraFile camera_file = parse_camera(request);
  source.intrinsics = camera_file.intrinsics;
  source.intrinsics_size = camera_file.image_size;
  source.mask_id = parse_mask_id(request);
  if (request.has_key("mask_id") && !request.has_key("mask")) throw InputError(R"("mask_id" needs "mask")");
  if (request.has_key("image")) source.image = request["image"].get_string();
  if (request.has_key("mask")) source.mask = request["mask"].get_string();
  if (request.has_key("box")) source.box = make_box_from_corners(request["box"].get_vector<4>());
  source.world_from_camera = parse_pose(request);
  source.up = parse_up(request);
  return source;
}

}  // namespace

std::optional<int> parse_mask_id(const JsonField& request) {
  return request.has_key("mask_id") ? std::optional(request["mask_id"].get_index()) : std::nullopt;
}

std::optional<Eigen::Matrix4d> parse_pose(const JsonField& request) {
  if (!request.has_key("pose")) return std::nullopt;
  const JsonField pose = request["pose"];
  return pose.is_string() ? read_tracked_pose(pose.get_string()).matrix() : parse_matrix(pose);
}

Source parse_source(const JsonField& request) {
  if (request.has_key("depth")) return parse_frame_source(request);
  if (request.has_key("points")) {
    request.check_allowed_keys({"op", "points", "up", "units"});
    return CloudSource{
        .points = request["points"].get_string(), .up = parse_up(request), .unit_m = parse_units(request)};
  }
  if (request.has_key("mesh")) {
    request.check_allowed_keys({"op", "mesh", "up", "units"});
    return parse_mesh_source(request);
  }
  if (request.has_key("center") || request.has_key("size")) {
    request.check_allowed_keys({"op", "center", "size"});
    return BlankSource{.center = request["center"].get_vector<3>(), .size_m = request["size"].get_number()};
  }
  if (request.has_key("sample")) return SampleSource{};
  throw InputError(R"("open" needs "image", "depth", "points", "mesh", "dataset", or "center" and "size")");
}

MeshSource parse_mesh_source(const JsonField& request) {
  return {.mesh = request["mesh"].get_string(), .up = parse_up(request), .unit_m = parse_units(request)};
}

}  // namespace whittle
