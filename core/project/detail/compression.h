#pragma once

// Stores arrays of little-endian values as concatenated Zstandard frames.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace whittle {

enum class CompressionFilter : std::uint8_t {
  kUnfiltered,
  /// Splits the values into byte planes and delta-encodes each plane. Suits arrays whose consecutive values are
  /// similar.
  kByteDelta,
};

/// Appends one frame to `frames`. Throws `InputError` if `bytes` exceeds 256 MiB.
void compress_bytes(std::span<const std::byte> bytes, std::size_t element_size, CompressionFilter filter,
                    std::string& frames);

template <typename Value>
void compress_array(const std::vector<Value>& values, CompressionFilter filter, std::string& frames) {
  compress_bytes(std::as_bytes(std::span(values)), sizeof(Value), filter, frames);
}

/// Reads arrays in the order in which `compress_array` wrote them. Throws `CorruptDataError` if a frame is missing,
/// fails its checksum or is too large.
class ArrayDecompressor {
 public:
  explicit ArrayDecompressor(std::string frames) : frames_(std::move(frames)) {}

  template <typename Value>
  [[nodiscard]] std::vector<Value> read_array(CompressionFilter filter) {
    std::vector<Value> values(get_next_element_count(sizeof(Value)));
    decompress_frame(std::as_writable_bytes(std::span(values)), sizeof(Value), filter);
    return values;
  }

 private:
  [[nodiscard]] std::size_t get_next_element_count(std::size_t element_size) const;
  void decompress_frame(std::span<std::byte> bytes, std::size_t element_size, CompressionFilter filter);

  std::string frames_;
  std::size_t offset_ = 0;
};

}  // namespace whittle
