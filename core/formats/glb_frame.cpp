#include "core/formats/glb_frame.h"

#include <numbers>

#include "core/base/file_system.h"
#include "core/formats/detail/geometry_json.h"
#include "core/formats/json_limits.h"

namespace whittle {
namespace {

// An estimated up vector in a y-up world deviates by a degree or two.
constexpr double kUprightToleranceRadians = 5 * std::numbers::pi / 180;

// Returns null if the JSON chunk is missing or malformed, which the mesh reader then reports.
Json read_glb_json(std::istream& stream) {
  std::array<std::uint32_t, 5> header{};
  stream.read(reinterpret_cast<char*>(header.data()), sizeof header);
  if (!stream || header[3] > kMaxRequestBytes) return nullptr;
  std::string text(header[3], ' ');
  stream.read(text.data(), std::ssize(text));
  return is_within_nesting_limit(text) ? Json::parse(text, nullptr, false) : Json();
}

bool has_whittle_generator(const Json& json) {
  const Json::json_pointer generator("/asset/generator");
  return json.contains(generator) && json.at(generator) == "Whittle";
}

}  // namespace

std::optional<Eigen::Quaterniond> compute_upright_rotation(const Eigen::Vector3d& up) {
  if (up.y() > std::cos(kUprightToleranceRadians)) return std::nullopt;
  // X stays to the right, unless it is nearly vertical.
  const Eigen::Vector3d right = Eigen::Vector3d::Unit(std::abs(up.x()) < 0.9 ? 0 : 1);
  Eigen::Matrix3d rotation;
  rotation.row(0) = (right - right.dot(up) * up).normalized();
  rotation.row(1) = up;
  rotation.row(2) = rotation.row(0).cross(rotation.row(1));
  return Eigen::Quaterniond(rotation).normalized();
}

bool is_whittle_glb(std::istream& stream) { return has_whittle_generator(read_glb_json(stream)); }

GlbFrame read_glb_frame(const std::filesystem::path& path) {
  if (get_lowercase_extension(path) != ".glb") return {};
  std::ifstream stream = open_file(path);
  const Json json = read_glb_json(stream);
  if (!has_whittle_generator(json) || !json.contains(Json::json_pointer("/asset/extras/up"))) return {};
  const JsonField extras = JsonField(json, path.string())["asset"]["extras"];
  GlbFrame frame{.up = extras["up"].get_vector<3>()};
  if (extras["frame"].get_string() == "world")
    frame.frame_from_scene = to_rigid_pose(parse_matrix(extras["world_from_file"]));
  return frame;
}

}  // namespace whittle
