#include "core/datasets/pix3d.h"

#include <format>
#include <unordered_map>

#include "core/base/file_system.h"
#include "core/base/random.h"
#include "core/formats/camera_files.h"
#include "core/formats/detail/json_files.h"
#include "core/formats/image_files.h"
#include "core/formats/mesh_files.h"
#include "core/formats/photo_files.h"
#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

namespace fs = std::filesystem;

constexpr double kSensorWidthMm = 32;

struct Pix3dEntry {
  Eigen::Vector2i image_size;
  Pix3dCamera camera;
  fs::path mask_path;
  fs::path model_path;
};

bool is_flag_set(const Json& entry, const char* key) {
  const Json value = entry.value(key, Json());
  return value.is_string() ? to_lowercase(value.get<std::string>()) == "true" : value == true;
}

std::string normalize_pix3d_key(const fs::path& path) { return path.lexically_normal().generic_string(); }

Eigen::Vector2i get_image_size(const auto& image) { return {image.width, image.height}; }

class Pix3dDataset final : public Dataset {
 public:
  explicit Pix3dDataset(const fs::path& index_path)
      : index_path_(index_path), root_(index_path.parent_path()), entries_(read_index(index_path)) {
    if (!entries_.is_array())
      throw InputError(index_path.string() + " is not a list of entries, as Pix3D's own pix3d.json is");
    for (const Json& entry : entries_) {
      const auto get_string = [&](const char* key) {
        return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
      };
      const std::string key = get_string("img").empty() ? std::format("entry {}", items_.size()) : get_string("img");
      entry_indices_.emplace(normalize_pix3d_key(key), items_.size());
      items_.push_back({.key = key,
                        .label = get_string("category"),
                        .photo_path = root_ / key,
                        .is_occluded = entry.is_object() &&
                                       (is_flag_set(entry, "occluded") || is_flag_set(entry, "slightly_occluded")),
                        .is_truncated = entry.is_object() && is_flag_set(entry, "truncated")});
    }
  }

  [[nodiscard]] std::string name() const override { return "Pix3D"; }
  [[nodiscard]] const std::vector<DatasetItem>& items() const override { return items_; }
  [[nodiscard]] DatasetItem get_item(const std::string& key) const override { return items_[find_entry_index(key)]; }

  [[nodiscard]] Observation observe_item(const std::string& key) const override {
    const Pix3dEntry entry = parse_entry(key);
    const Image<Rgb> photo = read_photo(get_item(key).photo_path, entry.image_size);
    const Mask mask = read_mask(entry.mask_path);
    check_aspect_ratio(get_image_size(photo), entry.image_size, get_item(key).photo_path);
    check_aspect_ratio(get_image_size(mask), entry.image_size, entry.mask_path);

    const double downscale_factor = std::min(1.0, static_cast<double>(kMaxPhotoSidePx) / entry.image_size.maxCoeff());
    const Eigen::Vector2i size =
        (downscale_factor * entry.image_size.cast<double>()).array().round().max(1).cast<int>();
    const Eigen::Array2d scale_factors = size.cast<double>().array() / entry.image_size.cast<double>().array();
    DepthFrame frame = make_unlabeled_frame({size.x(), size.y()},
                                            scale_intrinsics(entry.camera.intrinsics, scale_factors), std::nullopt);
    frame.photo = resize_image(photo, size);
    set_object_mask(frame, resize_image(mask, size));
    // Pix3D models are y-up and have a unit diagonal.
    const Eigen::AngleAxisd model_from_upright(-kPi / 2, Eigen::Vector3d::UnitX());
    Observation observation = run_with_file_context(entry.mask_path, [&] {
      return observe_silhouette(std::move(frame), entry.camera.camera_from_model * model_from_upright, 1);
    });
    observation.photo_scale = 1 / downscale_factor;
    return observation;
  }

  [[nodiscard]] Mesh load_ground_truth(const std::string& key, const Observation& /*observation*/) const override {
    const Pix3dEntry entry = parse_entry(key);
    return transform_mesh(read_mesh(entry.model_path), entry.camera.camera_from_model);
  }

 private:
  // Skips the keypoints, which are most of the file.
  static Json read_index(const fs::path& index_path) {
    return read_json(index_path, [](int /*depth*/, Json::parse_event_t event, const Json& value) {
      return event != Json::parse_event_t::key || value != "2d_keypoints";
    });
  }

  // Only the aspect ratio of `image_size` must match, because the intrinsics also apply to a uniformly scaled image.
  static void check_aspect_ratio(const Eigen::Vector2i& image_size, const Eigen::Vector2i& expected_size,
                                 const fs::path& path) {
    const Eigen::Array2d scale_factors = image_size.cast<double>().array() / expected_size.cast<double>().array();
    if (std::abs((scale_factors.x() / scale_factors.y()) - 1) < 0.02) return;
    throw InputError(std::format("{} is {}x{}, but pix3d.json specifies {}x{}", path.string(), image_size.x(),
                                 image_size.y(), expected_size.x(), expected_size.y()));
  }

  [[nodiscard]] std::size_t find_entry_index(const std::string& key) const {
    const auto match = entry_indices_.find(normalize_pix3d_key(key));
    if (match == entry_indices_.end())
      throw InputError(std::format(R"({} has no entry whose "img" is "{}")", index_path_.string(), key));
    return match->second;
  }

  [[nodiscard]] Pix3dEntry parse_entry(const std::string& key) const {
    const JsonField entry(entries_[find_entry_index(key)], key);
    return run_with_file_context(index_path_, [&] {
      const std::vector<JsonField> rows = entry["rot_mat"].get_elements();
      entry["rot_mat"].check_constraint(rows.size() == 3, "three rows");
      Eigen::Matrix3d rotation;
      for (int row = 0; row < 3; ++row) rotation.row(row) = rows[row].get_vector<3>();
      const Eigen::Vector2d size = entry["img_size"].get_vector<2>();
      entry["img_size"].check_constraint(size.minCoeff() >= 1 && size.prod() <= kMaxImagePixelCount,
                                         "an image width and height");
      const Pix3dCamera camera = make_pix3d_camera(rotation, entry["trans_mat"].get_vector<3>(),
                                                   entry["focal_length"].get_number(), size.cast<int>());
      return Pix3dEntry{.image_size = size.cast<int>(),
                        .camera = camera,
                        .mask_path = root_ / entry["mask"].get_string(),
                        .model_path = root_ / entry["model"].get_string()};
    });
  }

  fs::path index_path_;
  fs::path root_;
  Json entries_;
  std::vector<DatasetItem> items_;
  std::unordered_map<std::string, std::size_t> entry_indices_;
};

}  // namespace

Pix3dCamera make_pix3d_camera(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& translation, double focal_mm,
                              const Eigen::Vector2i& image_size) {
  // The Pix3D camera has x left and y up, and its pixel centers are at half-integer coordinates.
  Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
  matrix.topRows<3>() << rotation, translation;
  matrix.topRows<2>() *= -1;
  const double focal_px = focal_mm * image_size.x() / kSensorWidthMm;
  const Intrinsics intrinsics = Intrinsics::make_centered(focal_px, image_size.x(), image_size.y());
  check_intrinsics(intrinsics, image_size);
  return {.intrinsics = intrinsics, .camera_from_model = to_rigid_pose(matrix)};
}

fs::path find_pix3d_index(const fs::path& path) {
  const fs::path index_path =
      to_lowercase(path.filename().string()) == "pix3d.json" ? path : find_directory_entry(path, {"pix3d.json"});
  std::error_code error;
  return fs::is_regular_file(index_path, error) ? index_path : fs::path();
}

std::shared_ptr<const Dataset> open_pix3d(const fs::path& index_path) {
  return std::make_shared<Pix3dDataset>(index_path);
}

}  // namespace whittle
