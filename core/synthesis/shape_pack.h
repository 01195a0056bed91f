#pragma once

#include <filesystem>
#include <string>

#include "core/geometry/mesh.h"

namespace whittle {

/// A z-up training mesh, quantized to 16 bits per coordinate.
class PackedShape {
 public:
  /// Each `group`, such as a directory, is sampled about in proportion to the square root of its shape count.
  PackedShape(const Mesh& source_mesh, std::uint32_t group);

  /// Returns the mesh, normalized to the unit cube.
  [[nodiscard]] Mesh decode_mesh() const;
  [[nodiscard]] std::uint32_t group() const { return group_; }

  void write_record(std::ostream& stream) const;
  /// Reads one record. Throws `InputError` if `stream` does not contain a complete, valid shape.
  explicit PackedShape(std::istream& stream);

 private:
  std::uint32_t group_ = 0;
  std::vector<std::uint16_t> coordinates_;
  std::vector<std::uint8_t> encoded_indices_;
};

using ShapePack = std::vector<PackedShape>;

void write_shape_pack(const ShapePack& pack, const std::filesystem::path& path);
[[nodiscard]] ShapePack read_shape_pack(const std::filesystem::path& path);

}  // namespace whittle
