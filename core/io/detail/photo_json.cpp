#include "core/io/detail/photo_json.h"

#include <format>

#include "core/formats/input_validation.h"
#include "core/io/detail/source_json.h"
#include "core/priors/pca_shape_model.h"

namespace whittle {
namespace {

std::optional<double> parse_optional_number(const JsonField& request, const char* key) {
  return request.has_key(key) ? std::optional(request[key].get_number()) : std::nullopt;
}

Prompt parse_prompt(const JsonField& request) {
  Prompt prompt;
  if (request.has_key("box")) prompt.box = make_box_from_corners(request["box"].get_vector<4>());
  for (const auto& [key, is_object] : {std::pair{"clicks", true}, std::pair{"not", false}}) {
    if (!request.has_key(key)) continue;
    for (const JsonField& click : request[key].get_elements())
      prompt.clicks.push_back({.pixel = click.get_vector<2>(), .is_object = is_object});
  }
  return prompt;
}

std::optional<Measure> parse_measure(const JsonField& request) {
  std::optional<Measure> measure;
  for (int side_index = 0; side_index < std::ssize(kSideNames); ++side_index) {
    if (!request.has_key(kSideNames[side_index])) continue;
    if (measure) throw InputError(R"(give only one of "height", "width" and "length")");
    measure = {.side = static_cast<Side>(side_index), .length_m = request[kSideNames[side_index]].get_number()};
  }
  return measure;
}

StartFromCategory parse_start_from_category(const JsonField& request) {
  request.check_allowed_keys({"op", "category", "coefficients"});
  StartFromCategory result{.category = request["category"].get_string()};
  if (!request.has_key("coefficients")) return result;
  for (const JsonField& coefficient : request["coefficients"].get_elements()) {
    coefficient.check_constraint(std::abs(coefficient.get_number()) <= 10,
                                 std::format("in [-10, 10], got {}", coefficient.get_number()));
    result.coefficients.push_back(coefficient.get_number());
  }
  request["coefficients"].check_constraint(
      result.coefficients.size() <= PcaShapeModel::kModeCount,
      std::format("a list of at most {} numbers, got {}", PcaShapeModel::kModeCount, result.coefficients.size()));
  return result;
}

Retrieve parse_retrieve(const JsonField& request) {
  request.check_allowed_keys({"op", "folder", "up", "count", "take"});
  Retrieve result{.folder = request["folder"].get_string(), .up = parse_up(request), .take = std::nullopt};
  if (request.has_key("count")) result.count = request["count"].get_count();
  if (request.has_key("take")) result.take = request["take"].get_index();
  return result;
}

PlaceObject parse_place_object(const JsonField& request) {
  request.check_allowed_keys({"op", "image", "room", "path", "at", "turn", "view", "camera_height", "tilt"});
  if (request.has_key("image") == request.has_key("room"))
    throw InputError(R"("place" needs either "image" or "room")");
  PlaceObject result{.setting = {},
                     .path = request["path"].get_string(),
                     .turn_degrees = parse_optional_number(request, "turn").value_or(0),
                     .view = request.has_key("view") ? request["view"].get_index() : 0,
                     .camera_height_m = parse_optional_number(request, "camera_height"),
                     .tilt_degrees = parse_optional_number(request, "tilt")};
  if (request.has_key("image")) result.setting = std::filesystem::path(request["image"].get_string());
  if (request.has_key("room")) result.setting = parse_dataset(request["room"]);
  if (request.has_key("at")) result.pixel = request["at"].get_vector<2>();
  return result;
}

}  // namespace

PhotoSource parse_photo_source(const JsonField& request) {
  request.check_allowed_keys({"op", "image", "mask", "mask_id", "box", "clicks", "not", "intrinsics", "intrinsics_size",
                              "distance", "height", "width", "length", "pose", "up"});
  PhotoSource source{.image = request["image"].get_string(),
                     .distance_m = parse_optional_number(request, "distance"),
                     .measure = parse_measure(request),
                     .world_from_camera = parse_pose(request),
                     .up = parse_up(request)};
  const Prompt prompt = parse_prompt(request);
  if (request.has_key("mask") && !prompt.empty())
    throw InputError("give either a mask, or a box and clicks, to select the object");
  if (request.has_key("mask")) source.selection = std::filesystem::path(request["mask"].get_string());
  if (!prompt.empty()) source.selection = prompt;
  if (request.has_key("mask_id") && !request.has_key("mask")) throw InputError(R"("mask_id" needs "mask")");
  source.mask_id = parse_mask_id(request);
  if (request.has_key("intrinsics")) {
    const CameraFile camera_file = parse_camera(request);
    source.intrinsics = camera_file.intrinsics;
    source.intrinsics_size = camera_file.image_size;
  }
  return source;
}

std::optional<Request> parse_photo_request(const JsonField& request) {
  const std::string op = request["op"].get_string();
  if (op == "start-from" && request.has_key("category")) return parse_start_from_category(request);
  if (op == "retrieve") return parse_retrieve(request);
  if (op == "place") return parse_place_object(request);
  if (op == "segment") {
    request.check_allowed_keys({"op", "image", "box", "clicks", "not", "path"});
    return Segment{.image = request["image"].get_string(),
                   .prompt = parse_prompt(request),
                   .path = request.has_key("path") ? request["path"].get_string() : ""};
  }
  if (op == "camera") {
    request.check_allowed_keys({"op", "focal", "pitch", "roll"});
    return Action(CorrectCamera{.focal_px = parse_optional_number(request, "focal"),
                                .pitch_degrees = parse_optional_number(request, "pitch"),
                                .roll_degrees = parse_optional_number(request, "roll")});
  }
  if (op != "measure") return std::nullopt;
  request.check_allowed_keys({"op", "height", "width", "length"});
  const std::optional<Measure> measure = parse_measure(request);
  if (!measure) throw InputError(R"("measure" needs "height", "width" or "length")");
  check_object_length(measure->length_m);
  return Action(*measure);
}

}  // namespace whittle
