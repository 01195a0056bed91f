#include "core/synthesis/shape_pack.h"

#include <format>
#include <utility>

#include "core/base/errors.h"
#include "core/base/file_system.h"

namespace whittle {
namespace {

constexpr std::string_view kShapePackMagic = "whittle-pack-1\n";
constexpr double kMaxQuantizedValue = 65535;
constexpr std::uint32_t kMaxPackedValueCount = 60'000'000;

template <typename Value>
void write_values(std::ostream& stream, const std::vector<Value>& values) {
  stream.write(reinterpret_cast<const char*>(values.data()),
               static_cast<std::streamsize>(values.size() * sizeof(Value)));
}

template <typename Value>
std::vector<Value> read_values(std::istream& stream, std::uint32_t value_count) {
  if (value_count > kMaxPackedValueCount) {
    throw InputError(
        std::format("a shape's value count must be at most {}, got {}", kMaxPackedValueCount, value_count));
  }
  std::vector<Value> values(value_count);
  stream.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(Value)));
  if (!stream) {
    throw InputError(std::format("unexpected end of file: {} bytes read, {} expected", stream.gcount(),
                                 values.size() * sizeof(Value)));
  }
  return values;
}

// Encodes the differences between consecutive vertex indices as zigzag varints, most of which take one byte.
std::vector<std::uint8_t> encode_face_indices(const Faces& faces) {
  std::vector<std::uint8_t> bytes;
  int previous_index = 0;
  for (const Eigen::Vector3i& face : faces) {
    for (const int vertex_index : face) {
      const int delta = vertex_index - std::exchange(previous_index, vertex_index);
      auto code = static_cast<std::uint32_t>(delta < 0 ? (-2 * delta) - 1 : 2 * delta);
      for (; code >= 128; code /= 128) bytes.push_back(static_cast<std::uint8_t>(128 + (code % 128)));
      bytes.push_back(static_cast<std::uint8_t>(code));
    }
  }
  return bytes;
}

Faces decode_face_indices(const std::vector<std::uint8_t>& bytes, std::int64_t vertex_count) {
  std::vector<int> vertex_indices;
  std::int64_t vertex_index = 0;
  std::int64_t code = 0;
  int shift = 0;
  for (const std::uint8_t byte : bytes) {
    code += static_cast<std::int64_t>(byte % 128) << shift;
    shift = byte < 128 ? 0 : std::min(shift + 7, 28);
    if (shift > 0) continue;
    vertex_index += code % 2 == 0 ? code / 2 : -(code + 1) / 2;
    if (vertex_index < 0 || vertex_index >= vertex_count)
      throw InputError(std::format("a shape's vertex index must be in [0, {}), got {}", vertex_count, vertex_index));
    vertex_indices.push_back(static_cast<int>(vertex_index));
    code = 0;
  }
  Faces faces;
  for (std::size_t i = 0; i + 2 < vertex_indices.size(); i += 3) faces.emplace_back(&vertex_indices[i]);
  return faces;
}

}  // namespace

PackedShape::PackedShape(const Mesh& source_mesh, std::uint32_t group)
    : group_(group), encoded_indices_(encode_face_indices(source_mesh.faces)) {
  const Eigen::AlignedBox3d box = compute_bounds(source_mesh.vertices);
  for (const Eigen::Vector3d& vertex : source_mesh.vertices) {
    const Eigen::Array3d quantized =
        ((vertex - box.min()) * kMaxQuantizedValue / box.sizes().maxCoeff()).array().round();
    for (const double coordinate : quantized) coordinates_.push_back(static_cast<std::uint16_t>(coordinate));
  }
}

PackedShape::PackedShape(std::istream& stream) {
  const std::vector header = read_values<std::uint32_t>(stream, 3);
  group_ = header[0];
  coordinates_ = read_values<std::uint16_t>(stream, header[1]);
  encoded_indices_ = read_values<std::uint8_t>(stream, header[2]);
  if (decode_mesh().empty()) throw InputError("a shape has no faces");
}

void PackedShape::write_record(std::ostream& stream) const {
  write_values(stream, std::vector{group_, static_cast<std::uint32_t>(coordinates_.size()),
                                   static_cast<std::uint32_t>(encoded_indices_.size())});
  write_values(stream, coordinates_);
  write_values(stream, encoded_indices_);
}

Mesh PackedShape::decode_mesh() const {
  Mesh mesh;
  for (std::size_t i = 0; i + 2 < coordinates_.size(); i += 3) {
    mesh.vertices.emplace_back(Eigen::Vector3d(coordinates_[i], coordinates_[i + 1], coordinates_[i + 2]) /
                               kMaxQuantizedValue);
  }
  mesh.faces = decode_face_indices(encoded_indices_, std::ssize(mesh.vertices));
  return mesh;
}

void write_shape_pack(const ShapePack& pack, const std::filesystem::path& path) {
  write_file(path, [&](std::ostream& stream) {
    stream << kShapePackMagic;
    for (const PackedShape& shape : pack) shape.write_record(stream);
  });
}

ShapePack read_shape_pack(const std::filesystem::path& path) {
  std::ifstream stream = open_file(path);
  try {
    if (!std::ranges::equal(read_values<char>(stream, kShapePackMagic.size()), kShapePackMagic))
      throw InputError("the file signature is not \"whittle-pack-1\"");
    ShapePack pack;
    while (stream.peek() != std::ifstream::traits_type::eof()) pack.emplace_back(stream);
    return pack;
  } catch (const InputError& error) {
    throw InputError(std::format("{} is not a shape pack: {}", path.string(), error.what()));
  }
}

}  // namespace whittle
