#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace whittle {

/// Writes `files` (name and contents) uncompressed and in order, each aligned to 64 bytes as USDZ requires.
/// Throws `InputError`, leaving any existing file unchanged, if `path` cannot be written.
void write_zip(const std::vector<std::pair<std::string, std::string_view>>& files, const std::filesystem::path& path);

}  // namespace whittle
