#include "core/formats/zip_files.h"

#include <zip.h>

#include <array>
#include <format>
#include <memory>

#include "core/base/errors.h"

namespace whittle {
namespace {

constexpr std::size_t kZipAlignment = 64;
constexpr std::size_t kZipHeaderBytes = 30 + 4;  // The local file header, and the header of its one extra field.
constexpr zip_uint16_t kZipPaddingFieldId = 0x1986;

}  // namespace

void write_zip(const std::vector<std::pair<std::string, std::string_view>>& files, const std::filesystem::path& path) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.string().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!archive) throw InputError("cannot write " + path.string());
  const auto check_zip_result = [&](zip_int64_t result) {
    if (result < 0) throw InputError(std::format("cannot write {}: {}", path.string(), zip_strerror(archive.get())));
    return result;
  };
  constexpr std::array<zip_uint8_t, kZipAlignment> kZeros{};
  std::size_t offset = 0;
  for (const auto& [name, bytes] : files) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t entry_index = zip_file_add(archive.get(), name.c_str(), source, 0);
    if (entry_index < 0) zip_source_free(source);  // Otherwise the archive owns it.
    check_zip_result(entry_index);
    check_zip_result(zip_set_file_compression(archive.get(), entry_index, ZIP_CM_STORE, 0));
    offset += kZipHeaderBytes + name.size();
    const auto padding = static_cast<zip_uint16_t>(kZipAlignment - (offset % kZipAlignment));
    check_zip_result(zip_file_extra_field_set(archive.get(), entry_index, kZipPaddingFieldId, ZIP_EXTRA_FIELD_NEW,
                                              kZeros.data(), padding, ZIP_FL_LOCAL));
    offset += padding + bytes.size();
  }
  check_zip_result(
      zip_close(archive.get()));    // Writes a temporary file in the same directory, then renames it to `path`.
  std::ignore = archive.release();  // `zip_close` has freed the archive.
}

}  // namespace whittle
