#include "core/datasets/room_dataset.h"

#include <zlib.h>

#include <format>
#include <span>

#include "core/base/errors.h"
#include "core/formats/mesh_files.h"

namespace whittle {
namespace {

class RoomDataset final : public Dataset {
 public:
  RoomDataset(Room room, std::string title, std::uint32_t checksum, std::vector<CadAlignment> cad_alignments)
      : room_(std::move(room)),
        title_(std::move(title)),
        checksum_(checksum),
        cad_alignments_(std::move(cad_alignments)) {
    for (const Instance& instance : room_.instances) {
      if (instance.is_object) items_.push_back(make_item(instance));
    }
  }

  [[nodiscard]] std::string name() const override { return std::format("{} ({:08x})", title_, checksum_); }
  [[nodiscard]] const std::vector<DatasetItem>& items() const override { return items_; }
  [[nodiscard]] DatasetItem get_item(const std::string& key) const override { return make_item(find_instance(key)); }
  [[nodiscard]] Observation observe_item(const std::string& key) const override {
    return whittle::observe_room_points(room_, find_instance(key).point_indices);
  }
  [[nodiscard]] const Room* room() const override { return &room_; }

  // The overlap includes the box extent: a chair's points may lie inside the box of its table, but do not fill it.
  [[nodiscard]] Mesh load_ground_truth(const std::string& /*key*/, const Observation& observation) const override {
    const auto compute_overlap = [&](const CadAlignment& alignment) {
      const Eigen::Affine3d model_from_world = alignment.world_from_model.inverse();
      Points points = subsample_points(observation.surface.points, 500);
      for (Eigen::Vector3d& point : points) point = model_from_world * point;
      const Eigen::AlignedBox3d box = compute_bounds(points);
      const double tolerance = 0.05 * alignment.box.diagonal().norm();
      const double inside_fraction = compute_fraction_if(
          points, [&](const auto& point) { return alignment.box.exteriorDistance(point) < tolerance; });
      return inside_fraction < 0.5 ? 0
                                   : inside_fraction * box.intersection(alignment.box).diagonal().norm() /
                                         alignment.box.diagonal().norm();
    };
    const auto best_alignment = std::ranges::max_element(cad_alignments_, {}, compute_overlap);
    return best_alignment != cad_alignments_.end() && compute_overlap(*best_alignment) > 0.4
               ? load_aligned_mesh(*best_alignment)
               : Mesh();
  }

  [[nodiscard]] std::vector<Mesh> load_all_ground_truth() const override {
    std::vector<Mesh> meshes(cad_alignments_.size());
    std::ranges::transform(cad_alignments_, meshes.begin(), load_aligned_mesh);
    return meshes;
  }

 private:
  static DatasetItem make_item(const Instance& instance) {
    return {.key = std::to_string(instance.id), .label = instance.label};
  }
  static Mesh load_aligned_mesh(const CadAlignment& alignment) {
    return transform_mesh(read_mesh(alignment.path), alignment.world_from_model);
  }

  [[nodiscard]] const Instance& find_instance(const std::string& key) const {
    const auto match =
        std::ranges::find(room_.instances, key, [](const Instance& candidate) { return std::to_string(candidate.id); });
    if (match == room_.instances.end()) throw InputError(std::format("{} has no object {}", title_, key));
    return *match;
  }

  Room room_;
  std::string title_;
  std::uint32_t checksum_;
  std::vector<CadAlignment> cad_alignments_;
  std::vector<DatasetItem> items_;
};

}  // namespace

std::uint32_t compute_scan_checksum(const RoomInput& scan) {
  uLong checksum = 0;
  const auto add_values = [&](const auto& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  add_values(scan.cloud.points);
  for (const Instance& instance : scan.instances) {
    add_values(instance.label);
    add_values(instance.point_indices);
  }
  if (scan.cloud.points.empty() && scan.frame_sequence) {
    // A few frames identify a recording, which may be gigabytes long.
    const int frame_count = scan.frame_sequence->size();
    add_values(std::array{frame_count});
    for (const int frame_index : {0, frame_count / 2, frame_count - 1}) {
      if (frame_count > 0 && scan.frame_sequence->get_pose(frame_index))
        add_values(scan.frame_sequence->load_depth_frame(frame_index).depth_m.pixels);
    }
  }
  return static_cast<std::uint32_t>(checksum);
}

std::shared_ptr<const Dataset> make_room_dataset(Room room, const std::string& title, std::uint32_t checksum,
                                                 std::vector<CadAlignment> cad_alignments) {
  return std::make_shared<RoomDataset>(std::move(room), title, checksum, std::move(cad_alignments));
}

}  // namespace whittle
