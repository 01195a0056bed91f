#include "core/project/detail/compression.h"

#include <zstd.h>

#include <bit>
#include <cstring>
#include <format>

#include "core/base/errors.h"
#include "core/project/detail/database.h"

namespace whittle {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t kMaxArrayBytes = 256 << 20;

using ByteBuffer = std::vector<std::uint8_t>;

ByteBuffer encode_byte_deltas(const std::uint8_t* values, std::size_t element_count, std::size_t element_size) {
  ByteBuffer planes(element_count * element_size);
  for (std::size_t plane = 0; plane < element_size; ++plane) {
    std::uint8_t* output = planes.data() + (plane * element_count);
    std::uint8_t previous_byte = 0;
    for (std::size_t i = 0; i < element_count; ++i) {
      const std::uint8_t byte = values[(i * element_size) + plane];
      output[i] = byte - previous_byte;
      previous_byte = byte;
    }
  }
  return planes;
}

void decode_byte_deltas(const ByteBuffer& planes, std::size_t element_size, std::uint8_t* values) {
  const std::size_t element_count = planes.size() / element_size;
  for (std::size_t plane = 0; plane < element_size; ++plane) {
    const std::uint8_t* input = planes.data() + (plane * element_count);
    std::uint8_t sum = 0;
    for (std::size_t i = 0; i < element_count; ++i) values[(i * element_size) + plane] = sum += input[i];
  }
}

}  // namespace

void compress_bytes(std::span<const std::byte> bytes, std::size_t element_size, CompressionFilter filter,
                    std::string& frames) {
  if (bytes.size() > kMaxArrayBytes) {
    throw InputError(
        std::format("the object is too large for a project: an array has {} bytes, the maximum is {} "
                    "(11 million vertices)",
                    bytes.size(), kMaxArrayBytes));
  }
  ByteBuffer planes;
  if (filter == CompressionFilter::kByteDelta) {
    planes = encode_byte_deltas(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size() / element_size,
                                element_size);
    bytes = std::as_bytes(std::span(planes));
  }
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t frame_offset = frames.size();
  frames.resize(frame_offset + ZSTD_compressBound(bytes.size()));
  const std::size_t compressed_size = ZSTD_compress2(context.get(), frames.data() + frame_offset,
                                                     frames.size() - frame_offset, bytes.data(), bytes.size());
  if (ZSTD_isError(compressed_size) != 0) throw std::runtime_error(ZSTD_getErrorName(compressed_size));
  frames.resize(frame_offset + compressed_size);
}

std::size_t ArrayDecompressor::get_next_element_count(std::size_t element_size) const {
  const auto content_size = ZSTD_getFrameContentSize(frames_.data() + offset_, frames_.size() - offset_);
  if (content_size > kMaxArrayBytes || content_size % element_size != 0)
    throw CorruptDataError(std::format("the array at offset {} is missing or has an invalid size", offset_));
  return content_size / element_size;
}

void ArrayDecompressor::decompress_frame(std::span<std::byte> bytes, std::size_t element_size,
                                         CompressionFilter filter) {
  const char* frame = frames_.data() + offset_;
  const std::size_t compressed_size = ZSTD_findFrameCompressedSize(frame, frames_.size() - offset_);
  if (ZSTD_isError(compressed_size) != 0 ||
      ZSTD_decompress(bytes.data(), bytes.size(), frame, compressed_size) != bytes.size()) {
    throw CorruptDataError(std::format("the array at offset {} fails its checksum", offset_));
  }
  offset_ += compressed_size;
  if (filter == CompressionFilter::kUnfiltered) return;
  auto* values = reinterpret_cast<std::uint8_t*>(bytes.data());
  decode_byte_deltas(ByteBuffer(values, values + bytes.size()), element_size, values);
}

}  // namespace whittle
