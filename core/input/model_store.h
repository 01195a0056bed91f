#pragma once

// The cache of pretrained models, which are too large to bundle. Only weights are downloaded; no user data is uploaded.

#include <filesystem>
#include <memory>

#include "core/base/errors.h"
#include "core/base/progress.h"

namespace whittle {

/// A pretrained model is not cached, and its download failed or is not allowed. The message states how to obtain it.
class MissingModelError : public InputError {
 public:
  using InputError::InputError;
};

/// A repository of the Hugging Face hub, of which only `model.safetensors` is used.
struct HubModel {
  std::string_view owner;
  std::string_view name;
  std::string_view purpose;
  std::uintmax_t byte_count;
  std::string_view sha256;
  std::string_view revision = "main";  ///< The commit whose file matches `sha256`.

  [[nodiscard]] int get_size_mb() const { return static_cast<int>((byte_count + 500'000) / 1'000'000); }
};

inline constexpr HubModel kFeatureModel{.owner = "facebook",
                                        .name = "dinov2-small",
                                        .purpose = "depth estimation from a photo",
                                        .byte_count = 88'249'960,
                                        .sha256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
                                        .revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056"};
inline constexpr HubModel kSegmenterModel{.owner = "facebook",
                                          .name = "sam2.1-hiera-tiny",
                                          .purpose = "segmentation from clicks",
                                          .byte_count = 155'908'064,
                                          .sha256 = "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
                                          .revision = "de431c4043854a71d8101e17995dfe596bf101a5"};

enum class DownloadPolicy : std::uint8_t {
  kNever,
  kOnRequest,  ///< Only by `fetch_model`.
  kOnFirstUse,
};

/// A directory with one subdirectory per model name. Safe to share between threads and processes.
class ModelStore {
 public:
  /// Returns `whittle/models` in the user's cache directory.
  [[nodiscard]] static std::filesystem::path get_default_directory();
  /// Returns `HF_ENDPOINT`, or huggingface.co if it is unset.
  [[nodiscard]] static std::string get_default_hub_url();

  ModelStore(std::filesystem::path directory, DownloadPolicy download_policy,
             std::string hub_url = get_default_hub_url());

  /// Returns whether a file that matches `model.sha256` is in the store or, for the default directory, in the Hugging
  /// Face client's cache.
  [[nodiscard]] bool has_model(const HubModel& model) const;
  [[nodiscard]] bool is_download_allowed() const { return download_policy_ != DownloadPolicy::kNever; }
  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }

  /// Downloads `model`, and writes its file only after verifying the checksum. Throws `MissingModelError`.
  void fetch_model(const HubModel& model, const Progress& progress) const;
  /// Returns the path of `model`, downloading it first if the policy allows. Throws `MissingModelError`.
  [[nodiscard]] std::filesystem::path resolve_model_path(const HubModel& model) const;

 private:
  class Verifier;

  /// Returns an empty path if no file matches `model.sha256`.
  [[nodiscard]] std::filesystem::path find_verified_file(const HubModel& model) const;
  [[nodiscard]] std::filesystem::path get_model_path(const HubModel& model) const {
    return directory_ / model.name / "model.safetensors";
  }
  [[nodiscard]] MissingModelError make_missing_model_error(const HubModel& model, const std::string& reason) const;

  std::filesystem::path directory_;
  DownloadPolicy download_policy_;
  std::string hub_url_;
  std::shared_ptr<Verifier> verifier_;
};

}  // namespace whittle
