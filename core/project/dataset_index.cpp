#include "core/project/dataset_index.h"

#include "core/base/file_system.h"
#include "core/room/membership.h"

namespace whittle {
namespace {

constexpr int kItemSamplePointCount = 200;
constexpr double kMinCoveredFraction = 0.5;

// Returns `dataset_name` without the parenthesized suffix that distinguishes rooms with the same title.
std::string_view get_room_title(std::string_view dataset_name) {
  return dataset_name.substr(0, dataset_name.rfind(" ("));
}

// Up to project format 3, the suffix held the point and instance counts, which depend on the segmentation.
bool is_named_by_counts(std::string_view dataset_name) { return dataset_name.ends_with(" instances)"); }

// Returns no points for a corrupt object, which must not block the other objects of its room.
Points read_surface(const Project& project, int object_id) try {
  return project.load_geometry(object_id).observation->surface.points;
} catch (const CorruptProjectError&) {
  return {};
}

}  // namespace

std::string resolve_dataset_name(const Project& project, const Dataset& dataset, const std::filesystem::path& path) {
  std::string dataset_name = dataset.name();
  if (dataset.room() == nullptr) return dataset_name;
  std::set<std::string> rejected_names;
  for (const ObjectInfo& object : project.objects()) {
    if (!object.dataset_location) continue;
    const std::string& stored_name = object.dataset_location->dataset_name;
    if (stored_name == dataset_name) return dataset_name;
    if (!is_named_by_counts(stored_name) || get_room_title(stored_name) != get_room_title(dataset_name) ||
        rejected_names.contains(stored_name))
      continue;
    std::error_code error;
    const std::filesystem::path& stored_path = object.dataset_location->source.path;
    const bool is_other_file = std::filesystem::exists(stored_path, error) && !is_same_file(stored_path, path);
    const Points surface = read_surface(project, object.id);
    if (surface.empty()) continue;
    if (!is_other_file && is_part_of_room(*dataset.room(), surface)) return stored_name;
    rejected_names.insert(stored_name);
  }
  return dataset_name;
}

void DatasetIndex::reset(const std::shared_ptr<const Dataset>& dataset) {
  dataset_ = dataset;
  entries_.clear();
  item_samples_.clear();
  const Room* room = dataset->room();
  if (room == nullptr) return;
  for (const Instance& instance : room->instances) {
    if (!instance.is_object) continue;
    Points points =
        subsample_points(gather_by_index(room->cloud.points, instance.point_indices), kItemSamplePointCount);
    const Eigen::AlignedBox3d box = compute_bounds(points);
    item_samples_[std::to_string(instance.id)] = {.points = std::move(points), .bounds = box};
  }
}

DatasetIndex::Entry DatasetIndex::make_entry(const Points& surface) const {
  Entry entry{.surface = std::make_shared<Points>(surface), .covered_fractions = {}};
  const SurfaceNeighborhood neighborhood(surface);
  for (const auto& [key, sample] : item_samples_) {
    if (!sample.bounds.intersects(neighborhood.bounds())) continue;
    entry.covered_fractions[key] =
        compute_fraction_if(sample.points, [&](const Eigen::Vector3d& point) { return neighborhood.contains(point); });
  }
  return entry;
}

void DatasetIndex::update(const Project& project, const std::shared_ptr<const Dataset>& dataset,
                          const std::string& dataset_name) {
  if (dataset != dataset_) reset(dataset);
  // Under a legacy `dataset_name`, the stored item keys refer to another segmentation.
  const bool has_valid_keys = dataset_name == dataset->name();
  auto previous_entries = std::exchange(entries_, {});
  std::map<std::string, double> covered_fractions;
  annotated_item_keys_.clear();
  for (const ObjectInfo& object : project.objects()) {
    if (!object.dataset_location || object.dataset_location->dataset_name != dataset_name) continue;
    if (has_valid_keys) annotated_item_keys_.insert(object.dataset_location->item_key);
    if (dataset->room() == nullptr) continue;
    const auto previous_entry = previous_entries.find(object.thumbnail);
    const Entry& entry = entries_[object.thumbnail] = previous_entry != previous_entries.end()
                                                          ? std::move(previous_entry->second)
                                                          : make_entry(read_surface(project, object.id));
    for (const auto& [key, fraction] : entry.covered_fractions) covered_fractions[key] += fraction;
  }
  for (const auto& [key, fraction] : covered_fractions) {
    if (fraction >= kMinCoveredFraction) annotated_item_keys_.insert(key);
  }
}

}  // namespace whittle
