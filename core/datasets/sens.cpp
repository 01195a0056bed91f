#include "core/datasets/sens.h"

#include <zlib.h>

#include <cstring>
#include <format>
#include <mutex>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/formats/camera_files.h"
#include "core/formats/detail/json_files.h"
#include "core/formats/image_files.h"
#include "core/formats/input_validation.h"
#include "core/observation/depth_frame.h"

namespace whittle {
namespace {

constexpr std::uint32_t kSensVersion = 4;
constexpr std::uint64_t kMaxSensFrameCount = 1'000'000;
constexpr std::uint64_t kMaxSensImageBytes = 256 << 20;

using SensMatrix = std::array<float, 16>;

// The binary layout that follows the sensor name in the file.
#pragma pack(push, 4)
struct SensHeader {
  SensMatrix color_intrinsics;
  SensMatrix color_extrinsics;
  SensMatrix depth_intrinsics;
  SensMatrix color_from_depth;
  std::int32_t color_compression;  // Raw, PNG or JPEG.
  std::int32_t depth_compression;  // Raw or zlib.
  std::array<std::int32_t, 2> color_size;
  std::array<std::int32_t, 2> depth_size;
  float depth_scale;
  std::uint64_t frame_count;
};
#pragma pack(pop)
static_assert(sizeof(SensHeader) == 292);

struct SensFrameHeader {
  SensMatrix pose;
  std::array<std::uint64_t, 2> timestamps_us;
  std::uint64_t color_bytes;
  std::uint64_t depth_bytes;
};
static_assert(sizeof(SensFrameHeader) == 96);

Eigen::Matrix4d convert_sens_matrix(const SensMatrix& row_major) {
  return Eigen::Matrix4f(row_major.data()).transpose().cast<double>();
}
Intrinsics convert_sens_intrinsics(const SensMatrix& row_major) {
  return {.fx = row_major[0], .fy = row_major[5], .cx = row_major[2], .cy = row_major[6]};
}

class SensFrameSequence final : public FrameSequence {
 public:
  SensFrameSequence(std::filesystem::path path, const std::optional<Intrinsics>& intrinsics,
                    const std::optional<double>& depth_scale, const std::optional<Eigen::Vector2i>& intrinsics_size)
      : path_(std::move(path)), stream_(open_file(path_)), file_size_(file_size(path_)) {
    if (const auto version = read_value<std::uint32_t>(0); version != kSensVersion) {
      throw InputError(std::format("{} is not a .sens stream of version {}: its version is {}", path_.string(),
                                   kSensVersion, version));
    }
    const std::uint64_t offset = 12 + std::min<std::uint64_t>(read_value<std::uint64_t>(4), file_size_);
    header_ = read_value<SensHeader>(offset);
    next_offset_ = offset + sizeof(SensHeader);
    intrinsics_ = intrinsics.value_or(convert_sens_intrinsics(header_.depth_intrinsics));
    depth_scale_ = depth_scale.value_or(double{header_.depth_scale});
    run_with_file_context(path_, [&] { check_header(); });
    if (intrinsics) {
      intrinsics_ = fit_intrinsics(*intrinsics, {.image = Eigen::Vector2i(header_.depth_size.data()),
                                                 .declared = intrinsics_size,
                                                 .photo = Eigen::Vector2i(header_.color_size.data())});
    }
    if (depth_scale) check_depth_scale(load_depth_frame(0).depth_m, *depth_scale, path_.string());
  }

  [[nodiscard]] int size() const override { return static_cast<int>(header_.frame_count); }
  [[nodiscard]] std::optional<Eigen::Isometry3d> get_pose(int index) const override {
    return get_index_entry(index).pose;
  }

  [[nodiscard]] DepthFrame load_depth_frame(int index) const override {
    const IndexEntry index_entry = get_index_entry(index);
    const std::string encoded_depth = read_bytes(index_entry.offset + index_entry.color_bytes, index_entry.depth_bytes);
    Image<std::uint16_t> raw_depth(header_.depth_size[0], header_.depth_size[1]);
    const uLongf expected_bytes = 2 * raw_depth.pixels.size();
    uLongf decoded_bytes = header_.depth_compression == 0 ? encoded_depth.size() : expected_bytes;
    if (header_.depth_compression == 0) {
      std::memcpy(raw_depth.pixels.data(), encoded_depth.data(), std::min(decoded_bytes, expected_bytes));
    } else if (uncompress(reinterpret_cast<Bytef*>(raw_depth.pixels.data()), &decoded_bytes,
                          reinterpret_cast<const Bytef*>(encoded_depth.data()), encoded_depth.size()) != Z_OK) {
      decoded_bytes = 0;
    }
    if (decoded_bytes != expected_bytes)
      throw InputError(std::format("the depth of {} is corrupt", format_frame_name(index)));
    Image<float> depth(raw_depth.width, raw_depth.height);
    std::ranges::copy(raw_depth.pixels, depth.pixels.begin());
    return make_unlabeled_frame(convert_depth_to_meters(std::move(depth), depth_scale_), intrinsics_, index_entry.pose);
  }

  [[nodiscard]] DepthFrame load_rgbd_frame(int index) const override {
    DepthFrame frame = load_depth_frame(index);
    if (const IndexEntry index_entry = get_index_entry(index);
        index_entry.color_bytes > 0 && header_.color_compression >= 0) {
      const Image<Rgb> photo =
          decode_color_image(read_bytes(index_entry.offset, index_entry.color_bytes), format_frame_name(index));
      frame.photo = reproject_photo(frame, photo, convert_sens_intrinsics(header_.color_intrinsics),
                                    Eigen::Affine3d(convert_sens_matrix(header_.color_from_depth)));
    }
    return frame;
  }

 private:
  struct IndexEntry {
    std::optional<Eigen::Isometry3d> pose;
    std::uint64_t offset;
    std::uint64_t color_bytes;
    std::uint64_t depth_bytes;
  };

  void check_header() const {
    const std::uint64_t frame_count = header_.frame_count;
    if (frame_count == 0 || frame_count > kMaxSensFrameCount)
      throw InputError(std::format("the number of frames must be in [1, {}], got {}", kMaxSensFrameCount, frame_count));
    if (header_.depth_compression != 0 && header_.depth_compression != 1) {
      throw InputError(
          std::format("the depth compression must be 0 (raw) or 1 (zlib), got {}; convert Occipital compression with "
                      "ScanNet's tools",
                      header_.depth_compression));
    }
    const Eigen::Vector2i size(header_.depth_size.data());
    if (size.minCoeff() < 1 || size.cast<double>().prod() > kMaxImagePixelCount) {
      throw InputError(std::format("the depth is {}x{}; the limit is {} megapixels", size.x(), size.y(),
                                   kMaxImagePixelCount / 1'000'000));
    }
    check_intrinsics(intrinsics_, size);
  }

  [[nodiscard]] std::string format_frame_name(int index) const {
    return std::format("frame {} of {}", index, path_.string());
  }

  [[nodiscard]] Image<Rgb> decode_color_image(const std::string& bytes, const std::string& name) const {
    if (header_.color_compression != 0) return decode_photo(bytes, "the photo of " + name);
    const Eigen::Vector2i size(header_.color_size.data());
    if (size.minCoeff() < 1 || 3 * size.cast<double>().prod() != static_cast<double>(bytes.size()))
      throw InputError(std::format("the photo of {} is corrupt", name));
    Image<Rgb> photo(size.x(), size.y());
    std::memcpy(photo.pixels.data(), bytes.data(), bytes.size());
    return photo;
  }

  [[nodiscard]] std::string read_bytes(std::uint64_t offset, std::uint64_t byte_count) const {
    const std::scoped_lock lock(mutex_);
    if (offset + byte_count > file_size_) {
      throw InputError(std::format("{} is truncated: it has {} bytes, expected at least {}", path_.string(), file_size_,
                                   offset + byte_count));
    }
    std::string bytes(byte_count, '\0');
    stream_.clear();
    if (!stream_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      throw InputError("cannot read " + path_.string());
    return bytes;
  }

  template <typename Value>
  [[nodiscard]] Value read_value(std::uint64_t offset) const {
    Value value{};
    std::memcpy(&value, read_bytes(offset, sizeof value).data(), sizeof value);
    return value;
  }

  // The file has no frame index, so `entries_` is extended on demand up to `index`.
  [[nodiscard]] IndexEntry get_index_entry(int index) const {
    const std::scoped_lock lock(mutex_);
    while (std::ssize(entries_) <= index) {
      const auto frame_header = read_value<SensFrameHeader>(next_offset_);
      const std::string name = format_frame_name(static_cast<int>(entries_.size()));
      if (std::max(frame_header.color_bytes, frame_header.depth_bytes) > kMaxSensImageBytes)
        throw InputError(name + " is corrupt");
      const std::uint64_t offset = next_offset_ + sizeof frame_header;
      const std::uint64_t end_offset = offset + frame_header.color_bytes + frame_header.depth_bytes;
      if (end_offset > file_size_) throw InputError(name + " is truncated");
      entries_.push_back(
          {.pose = run_with_file_context(name, [&] { return to_tracked_pose(convert_sens_matrix(frame_header.pose)); }),
           .offset = offset,
           .color_bytes = frame_header.color_bytes,
           .depth_bytes = frame_header.depth_bytes});
      next_offset_ = end_offset;
    }
    return entries_[index];
  }

  std::filesystem::path path_;
  mutable std::recursive_mutex mutex_;
  mutable std::ifstream stream_;
  std::uint64_t file_size_;
  SensHeader header_{};
  Intrinsics intrinsics_;
  double depth_scale_ = 0;
  mutable std::vector<IndexEntry> entries_;
  mutable std::uint64_t next_offset_ = 0;
};

}  // namespace

std::shared_ptr<const FrameSequence> open_sens(const std::filesystem::path& path,
                                               const std::optional<Intrinsics>& intrinsics,
                                               const std::optional<double>& depth_scale,
                                               const std::optional<Eigen::Vector2i>& intrinsics_size) {
  return std::make_shared<SensFrameSequence>(path, intrinsics, depth_scale, intrinsics_size);
}

}  // namespace whittle
