#include "core/input/model_store.h"

#include <openssl/sha.h>
#include <spdlog/spdlog.h>

#include <array>
#include <charconv>
#include <format>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/base/file_system.h"
#include "core/base/strings.h"
#include "core/input/download.h"

namespace whittle {
namespace {

std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path get_cache_directory() {
  const std::filesystem::path cache = get_environment_variable("XDG_CACHE_HOME");
  const std::filesystem::path home =
      get_environment_variable(get_environment_variable("HOME").empty() ? "USERPROFILE" : "HOME");
  return cache.empty() ? home / ".cache" : cache;
}

std::filesystem::path get_hub_cache_directory() {
  if (std::string cache = get_environment_variable("HF_HUB_CACHE"); !cache.empty()) return cache;
  const std::filesystem::path home = get_environment_variable("HF_HOME");
  return (home.empty() ? get_cache_directory() / "huggingface" : home) / "hub";
}

std::string format_model_url(const std::string& hub_url, const HubModel& model) {
  return std::format("{}/{}/{}/resolve/{}/model.safetensors", hub_url, model.owner, model.name, model.revision);
}

// Removes the user name and password from `url`. Both may contain an unescaped '@' or '/'.
std::string remove_credentials(std::string url) {
  const std::size_t end = url.rfind('@');
  const std::size_t scheme_end = url.find("://");
  const std::size_t start = scheme_end < end ? scheme_end + 3 : 0;
  if (end != std::string::npos && !url.starts_with("file:")) url.erase(start, end + 1 - start);
  return url;
}

DownloadRequest make_download_request(const std::string& hub_url, const HubModel& model) {
  DownloadRequest request{
      .url = format_model_url(hub_url, model),
      .expected_bytes = model.byte_count,
      .bearer_token = remove_credentials(hub_url) == hub_url ? get_environment_variable("HF_TOKEN") : "",
      .ca_file = get_environment_variable("SSL_CERT_FILE")};
  const std::string timeout = get_environment_variable("HF_HUB_DOWNLOAD_TIMEOUT");
  int seconds = 0;
  std::from_chars(timeout.data(), timeout.data() + timeout.size(), seconds);
  if (seconds > 0) request.stall_timeout = std::chrono::seconds(seconds);
  return request;
}

std::string compute_sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return join_values(digest, "", "{:02x}");
}

}  // namespace

// Hashes each version of a file once.
class ModelStore::Verifier {
 public:
  bool verify_checksum(const std::filesystem::path& path, const HubModel& model) {
    std::error_code ignored_error;
    if (std::filesystem::file_size(path, ignored_error) != model.byte_count) return false;
    const std::filesystem::file_time_type modification_time = std::filesystem::last_write_time(path, ignored_error);
    const std::scoped_lock lock(mutex_);
    if (const auto cached_entry = verified_times_.find(path);
        cached_entry != verified_times_.end() && cached_entry->second == modification_time)
      return true;
    try {
      if (compute_sha256(read_file(path, model.byte_count)) != model.sha256) return false;
    } catch (const InputError&) {
      return false;
    }
    verified_times_[path] = modification_time;
    return true;
  }

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> verified_times_;
};

ModelStore::ModelStore(std::filesystem::path directory, DownloadPolicy download_policy, std::string hub_url)
    : directory_(std::move(directory)),
      download_policy_(download_policy),
      hub_url_(std::move(hub_url)),
      verifier_(std::make_shared<Verifier>()) {}

std::filesystem::path ModelStore::get_default_directory() { return get_cache_directory() / "whittle" / "models"; }

std::string ModelStore::get_default_hub_url() {
  std::string endpoint = get_environment_variable("HF_ENDPOINT");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint.empty() ? "https://huggingface.co" : endpoint;
}

MissingModelError ModelStore::make_missing_model_error(const HubModel& model, const std::string& reason) const {
  return MissingModelError{
      std::format("{} needs the model {}/{} ({} MB), but {}; run `whittle fetch` when online, or save {} as {}",
                  model.purpose, model.owner, model.name, model.get_size_mb(), reason,
                  format_model_url(remove_credentials(hub_url_), model), get_model_path(model).string())};
}

std::filesystem::path ModelStore::find_verified_file(const HubModel& model) const {
  if (verifier_->verify_checksum(get_model_path(model), model)) return get_model_path(model);
  if (directory_ != get_default_directory()) return {};
  const std::filesystem::path repository =
      get_hub_cache_directory() / std::format("models--{}--{}", model.owner, model.name);
  for (const std::filesystem::path& snapshot : list_directory(repository / "snapshots")) {
    if (verifier_->verify_checksum(snapshot / "model.safetensors", model)) return snapshot / "model.safetensors";
  }
  return {};
}

bool ModelStore::has_model(const HubModel& model) const { return !find_verified_file(model).empty(); }

void ModelStore::fetch_model(const HubModel& model, const Progress& progress) const try {
  const std::string bytes = download_file(make_download_request(hub_url_, model), progress);
  if (bytes.size() < model.byte_count)
    throw InputError(std::format("the response is truncated: {} of {} bytes", bytes.size(), model.byte_count));
  if (compute_sha256(bytes) != model.sha256)
    throw InputError(std::format("the SHA-256 checksum is not the expected {}", model.sha256));
  std::error_code ignored_error;  // `write_file` reports the failure.
  std::filesystem::create_directories(get_model_path(model).parent_path(), ignored_error);
  write_file(get_model_path(model), bytes);
} catch (const InputError& error) {
  throw make_missing_model_error(model, std::format("the download failed ({})", error.what()));
}

std::filesystem::path ModelStore::resolve_model_path(const HubModel& model) const {
  if (std::filesystem::path path = find_verified_file(model); !path.empty()) return path;
  if (download_policy_ != DownloadPolicy::kOnFirstUse) {
    std::error_code ignored_error;
    throw make_missing_model_error(model, std::filesystem::exists(get_model_path(model), ignored_error)
                                              ? "its file is truncated or has the wrong checksum"
                                              : "it has not been downloaded");
  }
  spdlog::info("downloading {}/{} ({} MB) into {}", model.owner, model.name, model.get_size_mb(), directory_.string());
  int logged_quarter_count = 0;
  fetch_model(model, [&](double fraction) {
    if (const int quarter_count = static_cast<int>(4 * fraction);
        quarter_count > std::exchange(logged_quarter_count, quarter_count))
      spdlog::info("{}%", 25 * quarter_count);
  });
  return get_model_path(model);
}

}  // namespace whittle
