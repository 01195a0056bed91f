#include "core/formats/detail/subprocess_reader.h"

#include <algorithm>

namespace whittle {
namespace {

// Runs `reader.read` on `path`. Returns the error message, or an empty string on success.
std::string read_and_capture_error(const std::filesystem::path& path, const SubprocessReader& reader) try {
  reader.read(path);
  return {};
} catch (const InputError& input_error) {
  return input_error.what();
} catch (const std::exception& exception) {
  return "cannot read " + path.string() + ": " + exception.what();
}

}  // namespace
}  // namespace whittle

#if __has_include(<sys/wait.h>)

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <memory>

namespace whittle {
namespace {

constexpr unsigned kBaseTimeoutSeconds = 60;  // Plus one second per megabyte of the file.

using FileHandle = std::unique_ptr<std::FILE, decltype([](std::FILE* stream) { std::fclose(stream); })>;

void send_buffer(const SharedBuffer& buffer, std::FILE* stream) {
  const std::span<const std::byte> bytes = buffer.get_bytes();
  const std::size_t byte_count = bytes.size();
  std::fwrite(&byte_count, sizeof byte_count, 1, stream);
  if (byte_count > 0) std::fwrite(bytes.data(), 1, byte_count, stream);
}

bool receive_buffer(const SharedBuffer& buffer, std::FILE* stream) {
  std::size_t byte_count = 0;
  if (std::fread(&byte_count, sizeof byte_count, 1, stream) != 1) return false;
  buffer.resize(byte_count);
  return byte_count == 0 || (buffer.get_bytes().size() == byte_count &&
                             std::fread(buffer.get_bytes().data(), 1, byte_count, stream) == byte_count);
}

// For each of `paths`, writes an error message to `stream`, or an empty message followed by `reader.results`.
[[noreturn]] void run_reader_subprocess(std::span<const std::filesystem::path> paths, const SubprocessReader& reader,
                                        std::FILE* stream) noexcept {
  const rlimit core_dump_limit{};
  setrlimit(RLIMIT_CORE, &core_dump_limit);
  for (const std::filesystem::path& path : paths) {
    std::error_code size_error;
    const std::uintmax_t byte_count = std::filesystem::file_size(path, size_error);
    alarm(kBaseTimeoutSeconds + (size_error ? 0 : static_cast<unsigned>(byte_count >> 20)));
    std::string error_message = read_and_capture_error(path, reader);
    alarm(0);
    send_buffer(SharedBuffer(error_message), stream);
    for (const SharedBuffer& result : reader.results) {
      if (error_message.empty()) send_buffer(result, stream);
    }
    std::fflush(stream);
  }
  _exit(0);
}

struct ChildProcess {
  pid_t pid;

  ~ChildProcess() {
    if (pid <= 0) return;
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
};

// Reads `paths` from `next_index` in one subprocess. Returns the index of the first unprocessed file.
std::size_t read_until_crash(std::span<const std::filesystem::path> paths, std::size_t next_index,
                             const SubprocessReader& reader) {
  const auto check_system_call = [&](bool has_succeeded) {
    if (!has_succeeded)
      throw InputError("cannot read " + paths[next_index].string() + ": " + std::generic_category().message(errno));
  };
  std::array<int, 2> pipe_descriptors{};
  check_system_call(pipe(pipe_descriptors.data()) == 0);
  const FileHandle input_stream(fdopen(pipe_descriptors[0], "rb"));
  FileHandle output_stream(fdopen(pipe_descriptors[1], "wb"));
  check_system_call(input_stream && output_stream);
  const ChildProcess child{fork()};
  check_system_call(child.pid >= 0);
  if (child.pid == 0) {
    close(pipe_descriptors[0]);  // Makes writes fail, and the child exit, once the parent has closed the pipe.
    run_reader_subprocess(paths.subspan(next_index), reader, output_stream.get());
  }
  output_stream.reset();

  const auto receive_from_child = [&](const SharedBuffer& buffer) {
    return receive_buffer(buffer, input_stream.get());
  };
  for (std::string error_message; next_index < paths.size(); ++next_index) {
    if (!receive_from_child(SharedBuffer(error_message)) ||
        (error_message.empty() && !std::ranges::all_of(reader.results, receive_from_child))) {
      reader.on_error(InputError(paths[next_index].string() +
                                 " is corrupt or exceeds the available memory: the reader subprocess terminated"));
      return next_index + 1;
    }
    error_message.empty() ? reader.on_result(next_index) : reader.on_error(InputError(error_message));
  }
  return next_index;
}

}  // namespace

void read_in_subprocess(std::span<const std::filesystem::path> paths, const SubprocessReader& reader) {
  for (std::size_t next_index = 0; next_index < paths.size();) next_index = read_until_crash(paths, next_index, reader);
}

}  // namespace whittle

#else

void whittle::read_in_subprocess(std::span<const std::filesystem::path> paths, const SubprocessReader& reader) {
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string error_message = read_and_capture_error(paths[i], reader);
    error_message.empty() ? reader.on_result(i) : reader.on_error(InputError(error_message));
  }
}

#endif
