#include "core/datasets/detail/dataset_json.h"

#include <format>

#include "core/base/units.h"
#include "core/formats/detail/geometry_json.h"
#include "core/input/source.h"

namespace whittle {

std::optional<double> parse_units(const JsonField& request) {
  if (!request.has_key("units")) return std::nullopt;
  const JsonField units = request["units"];
  if (units.is_string()) return parse_unit_length_m(units.get_string());
  units.check_constraint(units.get_number() > 0,
                         std::format("a unit name or a positive length in meters, got {}", units.get_number()));
  return units.get_number();
}

std::optional<Eigen::Vector3d> parse_up(const JsonField& request) {
  return normalize_up_vector(request.has_key("up") ? std::optional(request["up"].get_vector<3>()) : std::nullopt);
}

CameraFile parse_camera(const JsonField& request) {
  const JsonField field = request["intrinsics"];
  CameraFile camera =
      field.is_string() ? read_camera(field.get_string()) : CameraFile{.intrinsics = parse_intrinsics(field)};
  if (request.has_key("intrinsics_size")) {
    const Eigen::Vector2d size = request["intrinsics_size"].get_vector<2>();
    request["intrinsics_size"].check_constraint(size.minCoeff() >= 1 && size.maxCoeff() < 1e6,
                                                "a width and a height in pixels");
    camera.image_size = size.cast<int>();
  }
  return camera;
}

DatasetSource parse_dataset(const JsonField& request) {
  request.check_allowed_keys({"op", "dataset", "item", "intrinsics", "intrinsics_size", "depth_scale", "frame", "units",
                              "up", "scan2cad", "shapenet"});
  DatasetSource source{
      .path = request["dataset"].get_string(), .unit_m = parse_units(request), .up = parse_up(request)};
  if (request.has_key("intrinsics")) {
    const CameraFile camera = parse_camera(request);
    source.intrinsics = camera.intrinsics;
    source.intrinsics_size = camera.image_size;
  }
  if (request.has_key("depth_scale")) source.depth_scale = request["depth_scale"].get_number();
  if (request.has_key("frame")) source.frame = request["frame"].get_index();
  if (request.has_key("scan2cad")) source.scan2cad = request["scan2cad"].get_string();
  if (request.has_key("shapenet")) source.shapenet = request["shapenet"].get_string();
  return source;
}

Json to_json(const DatasetSource& source) {
  const auto to_absolute_path = [](const std::filesystem::path& path) {
    return std::filesystem::absolute(path).lexically_normal().string();
  };
  Json json{{"dataset", to_absolute_path(source.path)}};
  if (const auto& camera = source.intrinsics) json["intrinsics"] = {camera->fx, camera->fy, camera->cx, camera->cy};
  if (const auto& size = source.intrinsics_size) json["intrinsics_size"] = {size->x(), size->y()};
  if (source.depth_scale) json["depth_scale"] = *source.depth_scale;
  if (source.frame) json["frame"] = *source.frame;
  if (source.unit_m) json["units"] = *source.unit_m;
  if (source.up) json["up"] = to_json_array(*source.up);
  if (!source.scan2cad.empty())
    json.update({{"scan2cad", to_absolute_path(source.scan2cad)}, {"shapenet", to_absolute_path(source.shapenet)}});
  return json;
}

}  // namespace whittle
