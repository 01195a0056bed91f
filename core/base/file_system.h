#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace whittle {

/// Throws `InputError` if `path` is missing, empty or not a regular file.
void validate_input_file(const std::filesystem::path& path);

/// Returns whether `a` and `b` exist and refer to the same file or directory.
[[nodiscard]] bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Opens `path` for binary reading. Throws `InputError` if `validate_input_file` rejects it or it is unreadable.
std::ifstream open_file(const std::filesystem::path& path);

/// Returns the contents of `path`. Throws `InputError` if `open_file` fails or the size exceeds `max_byte_count`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::uintmax_t max_byte_count);

/// Returns the contents of `path` without a byte-order mark. Throws `InputError` if `read_file` fails or the file is
/// binary or UTF-16.
[[nodiscard]] std::string read_text(const std::filesystem::path& path, std::uintmax_t max_byte_count);

/// Calls `write` to create a file or directory at a temporary sibling of `path`, then renames it to `path`. Removes the
/// temporary entry if an exception is thrown.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path&)>& write);

/// Calls `write` to fill an empty temporary directory, then moves its contents to the directory `path`. Throws
/// `InputError` if `path` exists and is not empty.
void write_directory(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);

/// Atomically replaces `path` with the output of `write`. On failure, throws `InputError` and leaves `path` unchanged.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& path, std::string_view bytes);

template <typename Value>
void append_bytes(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Returns the sorted, non-hidden entries of `directory`, or an empty list if it is not a directory.
[[nodiscard]] std::vector<std::filesystem::path> list_directory(const std::filesystem::path& directory);

/// Returns the entry of `directory` that matches the earliest of the lowercase `names`, ignoring case, or an empty
/// path.
[[nodiscard]] std::filesystem::path find_directory_entry(const std::filesystem::path& directory,
                                                         std::initializer_list<std::string_view> names);

[[nodiscard]] std::string to_lowercase(std::string text);

/// Returns the extension of `path` in lowercase, including the dot.
[[nodiscard]] std::string get_lowercase_extension(const std::filesystem::path& path);

}  // namespace whittle
