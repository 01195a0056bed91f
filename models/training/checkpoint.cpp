#include "models/training/checkpoint.h"

#include <format>

#include "core/base/file_primitives.h"
#include "core/base/regex.h"
#include "models/safetensors.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxShardBytes = 14'000'000;

std::map<int, std::filesystem::path> list_checkpoints(const std::filesystem::path& run_directory) {
  std::map<int, std::filesystem::path> checkpoint_paths;
  for (const auto& entry : std::filesystem::directory_iterator(run_directory)) {
    const std::string name = entry.path().filename().string();
    if (std::smatch match; std::regex_match(name, match, compile_regex(R"(checkpoint-(\d{1,9}))"))) {
      checkpoint_paths[std::stoi(match[1])] = entry.path();
    }
  }
  return checkpoint_paths;
}

}  // namespace

void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& run_directory) {
  const std::map<int, std::filesystem::path> existing_checkpoints = list_checkpoints(run_directory);
  if (existing_checkpoints.contains(checkpoint.step)) return;
  std::vector<NamedTensors> shards(1);
  std::size_t shard_byte_count = 0;
  for (const auto& [name, tensor] : checkpoint.state) {
    shard_byte_count += tensor.nbytes();
    if (shard_byte_count > kMaxShardBytes) {
      shards.emplace_back();
      shard_byte_count = tensor.nbytes();
    }
    shards.back()[name] = tensor;
  }
  const std::filesystem::path temporary_directory = run_directory / "checkpoint-draft";
  std::filesystem::remove_all(temporary_directory);
  std::filesystem::create_directory(temporary_directory);
  for (std::size_t i = 0; i < shards.size(); ++i) {
    write_safetensors(shards[i], at::kFloat, temporary_directory / std::format("{}.safetensors", i));
  }
  rename_durably(temporary_directory, run_directory / std::format("checkpoint-{}", checkpoint.step));
  for (const auto& [step, directory] : existing_checkpoints) std::filesystem::remove_all(directory);
}

std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& run_directory) {
  const std::map<int, std::filesystem::path> checkpoint_paths = list_checkpoints(run_directory);
  if (checkpoint_paths.empty()) return std::nullopt;
  Checkpoint checkpoint{.step = checkpoint_paths.rbegin()->first, .state = {}};
  for (const auto& shard : std::filesystem::directory_iterator(checkpoint_paths.rbegin()->second)) {
    checkpoint.state.merge(read_safetensors(shard.path()));
  }
  return checkpoint;
}

}  // namespace whittle
