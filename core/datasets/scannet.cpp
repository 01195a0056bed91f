#include "core/datasets/scannet.h"

#include <format>
#include <set>
#include <unordered_map>

#include "core/base/file_system.h"
#include "core/datasets/scan_file.h"
#include "core/formats/camera_files.h"
#include "core/formats/cloud_files.h"
#include "core/formats/detail/json_files.h"
#include "core/formats/text_files.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

// The suffixes of the decimated mesh and of the dense mesh.
constexpr std::array<std::string_view, 2> kMeshSuffixes{"_vh_clean_2.ply", "_vh_clean.ply"};
constexpr std::string_view kLabelsSuffix = "_vh_clean_2.labels.ply";

// Returns an empty string unless `file` is the mesh or the stream of a scene.
std::string parse_scene_name(const fs::path& file) {
  const std::string name = file.filename().string();
  for (const std::string_view suffix : {kMeshSuffixes[0], kMeshSuffixes[1], kLabelsSuffix, std::string_view(".sens")}) {
    if (to_lowercase(name).ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return {};
}

using VerticesBySegment = std::unordered_map<int, std::vector<int>>;

VerticesBySegment read_segments(const SceneFiles& scene, std::size_t vertex_count) {
  const Json json = read_json(scene.segments);
  return run_with_file_context(scene.segments, [&] {
    const std::vector<JsonField> segment_ids = JsonField(json, "the file")["segIndices"].get_elements();
    if (segment_ids.size() != vertex_count) {
      throw InputError(
          std::format("there are {} vertices, but {} has {}", segment_ids.size(), scene.mesh.string(), vertex_count));
    }
    VerticesBySegment segments;
    for (int vertex_index = 0; vertex_index < std::ssize(segment_ids); ++vertex_index)
      segments[segment_ids[vertex_index].get_index()].push_back(vertex_index);
    return segments;
  });
}

std::vector<Instance> parse_instances(const JsonField& aggregation, const VerticesBySegment& segments) {
  std::set<std::set<int>> visited_segment_sets;
  std::vector<Instance> instances;
  for (const JsonField& group : aggregation["segGroups"].get_elements()) {
    Instance instance{.id = group["objectId"].get_index(), .label = group["label"].get_string(), .point_indices = {}};
    std::set<int> segment_ids;
    for (const JsonField& segment : group["segments"].get_elements()) segment_ids.insert(segment.get_index());
    for (const int segment : segment_ids) {
      if (segments.contains(segment)) instance.point_indices.append_range(segments.at(segment));
    }
    // Some scenes list each object twice.
    instance.is_object =
        visited_segment_sets.insert(std::move(segment_ids)).second && !is_structure_label(instance.label);
    instances.push_back(std::move(instance));
  }
  return instances;
}

}  // namespace

SceneFiles find_scene_files(const fs::path& path) {
  std::error_code error;
  const bool is_directory = fs::is_directory(path, error);
  if (!is_directory && (parse_scene_name(path).empty() || !fs::exists(path, error))) return {};
  const std::vector<fs::path> files = list_directory(is_directory ? path : fs::absolute(path).parent_path());
  std::set<std::string> scene_names{parse_scene_name(path)};
  if (is_directory) std::ranges::transform(files, std::inserter(scene_names, scene_names.end()), parse_scene_name);
  scene_names.erase("");
  if (scene_names.size() != 1) return {};

  SceneFiles scene;
  scene.name = *scene_names.begin();
  const auto find_file = [&](std::string_view suffix, std::string_view extension = {}) {
    const std::string expected_name = to_lowercase(scene.name).append(suffix);
    const auto match = std::ranges::find_if(files, [&](const fs::path& file) {
      const std::string name = to_lowercase(file.filename().string());
      return extension.empty() ? name == expected_name : name.starts_with(expected_name) && name.ends_with(extension);
    });
    return match != files.end() ? *match : fs::path();
  };
  const bool has_decimated_mesh = !find_file(kMeshSuffixes[0]).empty() || !find_file(kLabelsSuffix).empty();
  const bool is_dense = !has_decimated_mesh || is_same_file(path, find_file(kMeshSuffixes[1]));
  if (!is_dense) scene.labels = find_file(kLabelsSuffix);
  scene.mesh = find_file(kMeshSuffixes[is_dense ? 1 : 0]);
  if (scene.mesh.empty()) scene.mesh = scene.labels;
  scene.segments = find_file(is_dense ? "_vh_clean." : "_vh_clean_2.", ".segs.json");
  scene.aggregation = find_file(is_dense ? "_vh_clean.aggregation.json" : ".aggregation.json");
  scene.metadata = find_file(".txt");
  scene.stream = find_file(".sens");
  return scene;
}

RoomInput read_scannet_scene(const SceneFiles& scene) {
  if (scene.mesh.empty()) return {};
  CloudFile file = read_cloud_file(scene.mesh);
  if (!scene.aggregation.empty()) {
    file.class_labels.clear();
  } else if (!scene.labels.empty() && scene.labels != scene.mesh) {
    file.class_labels = read_cloud_file(scene.labels).class_labels;
    if (file.class_labels.size() != file.cloud.points.size()) {
      throw InputError(std::format("{} has {} labels, but {} has {} vertices", scene.labels.string(),
                                   file.class_labels.size(), scene.mesh.string(), file.cloud.points.size()));
    }
  }
  RoomInput scan = make_scan(std::move(file), true);
  scan.up = Eigen::Vector3d::UnitZ();
  if (!std::ranges::all_of(scan.cloud.points, [](const Eigen::Vector3d& point) { return point.allFinite(); }))
    throw InputError(scene.mesh.string() + " has non-finite vertices");
  if (scene.aggregation.empty()) return scan;
  if (scene.segments.empty())
    throw InputError(scene.aggregation.string() + " needs the scene's .segs.json file in the same directory");
  const VerticesBySegment segments = read_segments(scene, scan.cloud.points.size());
  const Json aggregation = read_json(scene.aggregation);
  scan.instances =
      run_with_file_context(scene.aggregation, [&] { return parse_instances({aggregation, "the file"}, segments); });
  return scan;
}

std::optional<Eigen::Isometry3d> read_axis_alignment(const SceneFiles& scene) {
  if (scene.metadata.empty()) return std::nullopt;
  const auto settings = read_settings(scene.metadata);
  if (!settings.contains("axisalignment")) return std::nullopt;
  return run_with_file_context(scene.metadata,
                               [&] { return to_rigid_pose(make_row_major_matrix(settings.at("axisalignment"))); });
}

}  // namespace whittle
