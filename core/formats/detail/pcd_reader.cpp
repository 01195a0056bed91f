#include <algorithm>
#include <bit>
#include <format>
#include <ranges>
#include <sstream>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/formats/detail/point_columns.h"
#include "core/formats/text_files.h"

namespace whittle {
namespace {

struct PcdField {
  std::string name;
  ScalarType type;
  std::size_t value_count = 1;
  std::vector<double>* column = nullptr;  // Null if the field is skipped.

  [[nodiscard]] std::size_t get_byte_count() const { return value_count * type.byte_count; }
};

// Maps each header keyword to the tokens that follow it, in lower case.
class PcdHeader {
 public:
  PcdHeader(std::istream& stream, std::filesystem::path path) : path_(std::move(path)) {
    constexpr int kMaxLineCount = 1000;
    std::string line;
    for (int line_index = 0; line_index < kMaxLineCount && !entries_.contains("data") && std::getline(stream, line);
         ++line_index) {
      std::istringstream tokens(to_lowercase(line));
      std::string keyword;
      tokens >> keyword;
      entries_[keyword] = std::ranges::to<std::vector>(std::views::istream<std::string>(tokens));
    }
    if (get_token("data", 0).empty() || get_token("fields", 0).empty())
      throw InputError(path_.string() + " is not a PCD file: its header has no FIELDS or no DATA");
  }

  // Returns token `index` after `keyword`, or an empty string if it is missing.
  [[nodiscard]] std::string get_token(const std::string& keyword, std::size_t index) const {
    const auto entry = entries_.find(keyword);
    return entry != entries_.end() && index < entry->second.size() ? entry->second[index] : std::string();
  }

  [[nodiscard]] std::int64_t get_count(const std::string& keyword, std::size_t index,
                                       std::int64_t default_value) const {
    const std::string token = get_token(keyword, index);
    if (token.empty()) return default_value;
    const double value = parse_number_or_nan(token);
    if (!(value >= 0 && value < 3e9))
      throw InputError(std::format("{} has the invalid {} \"{}\" in its header", path_.string(), keyword, token));
    return static_cast<std::int64_t>(value);
  }

  [[nodiscard]] std::vector<PcdField> parse_fields() const {
    std::vector<PcdField> fields;
    for (const std::string& name : entries_.at("fields")) {
      const std::string type_code = get_token("type", fields.size());
      const std::int64_t byte_count = get_count("size", fields.size(), 4);
      const std::int64_t value_count = get_count("count", fields.size(), 1);
      const bool is_float = type_code != "i" && type_code != "u";
      if (byte_count > 8 || byte_count < (is_float ? 4 : 1) ||
          !std::has_single_bit(static_cast<unsigned>(byte_count)) || value_count < 1 || value_count > 100'000) {
        throw InputError(std::format("{} has the invalid SIZE {} or COUNT {} for \"{}\"", path_.string(), byte_count,
                                     value_count, name));
      }
      const char integer_kind = type_code == "i" ? 'I' : 'U';
      fields.push_back({.name = name,
                        .type = {.kind = is_float ? 'F' : integer_kind, .byte_count = static_cast<int>(byte_count)},
                        .value_count = static_cast<std::size_t>(value_count)});
    }
    return fields;
  }

  [[nodiscard]] Eigen::Isometry3d parse_viewpoint() const {
    Eigen::Vector<double, 7> values;
    for (int i = 0; i < 7; ++i) values[i] = parse_number_or_nan(get_token("viewpoint", i));
    if (!values.allFinite() || values.tail<4>().isZero()) return Eigen::Isometry3d::Identity();
    return Eigen::Translation3d(values.head<3>()) *
           Eigen::Quaterniond(values[3], values[4], values[5], values[6]).normalized();
  }

 private:
  std::filesystem::path path_;
  std::map<std::string, std::vector<std::string>> entries_;
};

// Stops at the first invalid token in `input`, or after `output_size` bytes of output.
std::string decompress_lzf(std::string_view input, std::size_t output_size) {
  std::string output;
  std::size_t position = 0;
  const auto read_byte = [&]() -> std::size_t {
    return position < input.size() ? static_cast<unsigned char>(input[position++]) : 0;
  };
  while (position < input.size() && output.size() < output_size) {
    const std::size_t control = read_byte();
    if (control < 32) {
      output += input.substr(position, control + 1);
      position += control + 1;
      continue;
    }
    const std::size_t length = (control >> 5) + (control >> 5 == 7 ? read_byte() : 0) + 2;
    const std::size_t distance = ((control & 31) << 8) + read_byte() + 1;
    if (distance > output.size()) break;
    for (std::size_t i = 0; i < length; ++i) output += output[output.size() - distance];
  }
  return output;
}

bool is_packed_color(const PcdField& field) {
  return (field.name == "rgb" || field.name == "rgba") && field.type.byte_count == 4;
}

void read_ascii_pcd(std::istream& stream, const std::vector<PcdField>& fields, std::size_t point_count,
                    const std::filesystem::path& path) {
  for (std::size_t point_index = 0; point_index < point_count; ++point_index) {
    for (const PcdField& field : fields) {
      for (std::size_t i = 0; i < field.value_count; ++i) {
        const std::optional<double> value = read_ascii_scalar(stream, path);
        if (!value) {
          throw InputError(
              std::format("{} is truncated: it has {} of its {} points", path.string(), point_index, point_count));
        }
        if (field.column == nullptr || i > 0) continue;
        // A packed color is written either as an integer, or as the float that has the same bits.
        const bool is_reinterpreted =
            is_packed_color(field) && !(*value == std::floor(*value) && std::abs(*value) < 5e9);
        field.column->push_back(is_reinterpreted ? std::bit_cast<std::uint32_t>(static_cast<float>(*value)) : *value);
      }
    }
  }
}

// Compressed data is stored field by field, and uncompressed data point by point.
void read_binary_pcd(std::istream& stream, const std::vector<PcdField>& fields, std::size_t point_count,
                     bool is_compressed, const std::filesystem::path& path) {
  std::size_t point_size = 0;
  for (const PcdField& field : fields) point_size += field.get_byte_count();
  if (is_compressed) stream.ignore(8);  // The compressed and the decompressed size.
  std::string data(file_size(path), '\0');
  data.resize(stream.read(data.data(), std::ssize(data)).gcount());
  if (is_compressed) data = decompress_lzf(data, point_size * point_count);
  if (data.size() / point_size < point_count) {
    throw InputError(std::format("{} is truncated or corrupt: its header declares {} points, but it contains {}",
                                 path.string(), point_count, data.size() / point_size));
  }
  std::size_t offset = 0;
  for (const PcdField& field : fields) {
    const ScalarType type = is_packed_color(field) ? ScalarType{.kind = 'U', .byte_count = 4} : field.type;
    const std::size_t stride = is_compressed ? field.get_byte_count() : point_size;
    for (std::size_t point_index = 0; point_index < point_count && field.column != nullptr; ++point_index)
      field.column->push_back(decode_scalar(&data[offset + (point_index * stride)], type));
    offset += field.get_byte_count() * (is_compressed ? point_count : 1);
  }
}

void unpack_colors(const std::vector<double>& packed_colors, PointColumns& columns) {
  for (const auto& [name, shift] : {std::pair{"red", 16}, std::pair{"green", 8}, std::pair{"blue", 0}}) {
    std::vector<double>& channel = columns[name] = packed_colors;
    for (double& value : channel) value = static_cast<double>((static_cast<std::int64_t>(value) >> shift) & 255);
  }
}

}  // namespace

PointRecords read_pcd_records(const std::filesystem::path& path) {
  std::ifstream stream = open_file(path);
  const PcdHeader header(stream, path);
  const std::int64_t width = header.get_count("width", 0, 0);
  const std::int64_t height = header.get_count("height", 0, 1);
  const std::int64_t point_count = header.get_count("points", 0, width * height);
  check_point_count(path, point_count);
  PointRecords records{.columns = {}, .viewpoint = header.parse_viewpoint()};
  if (height > 1 && width * height == point_count) records.row_length = static_cast<int>(width);

  std::vector<PcdField> fields = header.parse_fields();
  std::vector<double> packed_colors;
  if (const auto color_field = std::ranges::find_if(fields, is_packed_color); color_field != fields.end())
    color_field->column = &packed_colors;
  for (PcdField& field : fields) {
    if (is_known_property(field.name) && !records.columns.contains(field.name))
      field.column = &records.columns[field.name];
  }
  if (const std::string encoding = header.get_token("data", 0); encoding == "ascii") {
    read_ascii_pcd(stream, fields, point_count, path);
  } else {
    read_binary_pcd(stream, fields, point_count, encoding == "binary_compressed", path);
  }
  if (!packed_colors.empty()) unpack_colors(packed_colors, records.columns);
  return records;
}

}  // namespace whittle
