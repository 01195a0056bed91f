#include "models/safetensors.h"

#include <ATen/ops/empty.h>

#include <nlohmann/json.hpp>

#include <format>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/base/strings.h"
#include "core/formats/json_limits.h"

namespace whittle {
namespace {

constexpr std::uint64_t kMaxSafetensorsHeaderBytes = 1ULL << 24;

// `data_range` is the byte range of the file's data section. Leaves `stream` at the end of the tensor.
Tensor read_tensor(const nlohmann::json& entry, std::istream& stream,
                   std::pair<std::uint64_t, std::uint64_t> data_range) {
  const std::string type = entry.at("dtype");
  if (type != "F16" && type != "F32") throw InputError(std::format("dtype must be F16 or F32, got {}", type));
  const auto shape = entry.at("shape").get<std::vector<std::int64_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
  if (begin > end || end > data_range.second - data_range.first) {
    throw InputError(std::format("the data is truncated: data_offsets must be within [0, {}], got [{}, {}]",
                                 data_range.second - data_range.first, begin, end));
  }
  double byte_count = type == "F16" ? 2 : 4;
  for (const std::int64_t size : shape) byte_count *= static_cast<double>(size);
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size <= 0; }) ||
      byte_count != static_cast<double>(end - begin)) {
    throw InputError(
        std::format("tensor shape [{}] does not match its size of {} bytes", join_values(shape, ", "), end - begin));
  }
  Tensor tensor = at::empty(shape, type == "F16" ? at::kHalf : at::kFloat);
  stream.seekg(static_cast<std::streamoff>(data_range.first + begin));
  if (!stream.read(static_cast<char*>(tensor.data_ptr()), static_cast<std::streamsize>(end - begin))) {
    throw InputError(std::format("the data is truncated: expected {} bytes at offset {}", end - begin, begin));
  }
  return tensor;
}

std::string read_safetensors_header(std::istream& stream) {
  std::uint64_t header_size = 0;
  if (!stream.read(reinterpret_cast<char*>(&header_size), sizeof header_size))
    throw InputError("the header size is truncated");
  if (header_size > kMaxSafetensorsHeaderBytes) {
    throw InputError(
        std::format("header size must be at most {} bytes, got {}", kMaxSafetensorsHeaderBytes, header_size));
  }
  std::string header(header_size, ' ');
  if (!stream.read(header.data(), std::ssize(header)))
    throw InputError(std::format("the header is truncated: expected {} bytes", header_size));
  if (!is_within_nesting_limit(header)) throw InputError("the header exceeds the JSON nesting limit");
  return header;
}

}  // namespace

void for_each_tensor(const std::filesystem::path& path, const std::function<bool(const std::string&)>& should_read,
                     const std::function<void(const std::string&, const Tensor&)>& on_tensor) {
  std::ifstream stream = open_file(path);
  try {
    const nlohmann::json header = nlohmann::json::parse(read_safetensors_header(stream));
    const std::pair<std::uint64_t, std::uint64_t> data_range(stream.tellg(), std::filesystem::file_size(path));
    std::uint64_t byte_count = 0;
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__" || !should_read(name)) continue;
      const Tensor tensor = read_tensor(entry, stream, data_range);
      byte_count += tensor.nbytes();
      if (byte_count > data_range.second - data_range.first)
        throw InputError(std::format("tensor data ranges overlap at {}", name));
      on_tensor(name, tensor);
    }
  } catch (const std::exception& error) {
    throw InputError(std::format("{} is not a valid safetensors file: {}", path.string(), error.what()));
  }
}

NamedTensors read_safetensors(const std::filesystem::path& path) {
  NamedTensors tensors;
  for_each_tensor(
      path, [](const std::string&) { return true; },
      [&](const std::string& name, const Tensor& tensor) { tensors[name] = tensor; });
  return tensors;
}

void write_safetensors(const NamedTensors& tensors, at::ScalarType type, const std::filesystem::path& path) {
  nlohmann::json header = nlohmann::json::object();
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const Tensor converted = tensor.detach().to(at::kCPU, type).contiguous();
    header[name] = {{"dtype", type == at::kHalf ? "F16" : "F32"},
                    {"shape", converted.sizes().vec()},
                    {"data_offsets", {data.size(), data.size() + converted.nbytes()}}};
    data.append(static_cast<const char*>(converted.const_data_ptr()), converted.nbytes());
  }
  std::string header_text = header.dump();
  header_text.resize((header_text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_size = header_text.size();
  write_file(path, [&](std::ostream& stream) {
    stream.write(reinterpret_cast<const char*>(&header_size), sizeof header_size) << header_text << data;
  });
}

}  // namespace whittle
