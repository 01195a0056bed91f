#include "core/datasets/scan2cad.h"

#include "core/formats/detail/json_files.h"

namespace whittle {
namespace {

Eigen::Affine3d parse_trs_transform(const JsonField& trs) {
  const Eigen::Vector4d quaternion = trs["rotation"].get_vector<4>();
  trs["rotation"].check_constraint(quaternion.norm() > 0, "a quaternion");
  return Eigen::Translation3d(trs["translation"].get_vector<3>()) *
         Eigen::Quaterniond(quaternion[0], quaternion[1], quaternion[2], quaternion[3]).normalized() *
         Eigen::Scaling(trs["scale"].get_vector<3>());
}

std::vector<CadAlignment> parse_cad_alignments(const JsonField& scan, const std::filesystem::path& shapenet_directory) {
  const Eigen::Affine3d scan_from_shared = parse_trs_transform(scan["trs"]).inverse();
  std::vector<CadAlignment> alignments;
  for (const JsonField& model : scan["aligned_models"].get_elements()) {
    const Eigen::Vector3d center = model["center"].get_vector<3>();
    const Eigen::Vector3d half_extent = model["bbox"].get_vector<3>();
    alignments.push_back({.path = shapenet_directory / model["catid_cad"].get_string() / model["id_cad"].get_string() /
                                  "models/model_normalized.obj",
                          .world_from_model = scan_from_shared * parse_trs_transform(model["trs"]),
                          .box = {center - half_extent, center + half_extent}});
  }
  return alignments;
}

}  // namespace

std::vector<CadAlignment> read_cad_alignments(const std::filesystem::path& annotations_path,
                                              const std::filesystem::path& shapenet_directory,
                                              const std::string& scene_name) {
  if (annotations_path.empty() != shapenet_directory.empty())
    throw InputError("Scan2CAD needs both its annotations and a ShapeNet directory");
  if (annotations_path.empty()) return {};
  if (!std::filesystem::is_directory(shapenet_directory))
    throw InputError(shapenet_directory.string() + " is not a directory");
  const Json scans = read_json(annotations_path, [&](int depth, Json::parse_event_t event, const Json& value) {
    return depth != 1 || event != Json::parse_event_t::object_end || value.value("id_scan", Json()) == scene_name;
  });
  return run_with_file_context(annotations_path, [&] {
    const std::vector<JsonField> matching_scans = JsonField(scans, "the list of scans").get_elements();
    return matching_scans.empty() ? std::vector<CadAlignment>()
                                  : parse_cad_alignments(matching_scans.front(), shapenet_directory);
  });
}

}  // namespace whittle
