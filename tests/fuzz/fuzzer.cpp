// The libFuzzer entry points. The first argument is the corpus directory, whose name selects the parser.

#include <format>

#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "tests/fuzz/parsers.h"

namespace {
const whittle::test::Parser* parser = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  const std::filesystem::path input_path = (*arguments)[1];
  const std::filesystem::path corpus_directory = is_regular_file(input_path) ? input_path.parent_path() : input_path;
  parser = &whittle::test::get_parsers().at(corpus_directory.filename().string());
  create_directories(corpus_directory);
  for (int number = 0; const std::string& seed_input : parser->make_seed_corpus())
    whittle::write_file(corpus_directory / std::format("example-{}", number++), seed_input);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) try {
  parser->parse_input({bytes, size});
  return 0;
} catch (const whittle::InputError&) {
  return 0;
}
// NOLINTEND(readability-identifier-naming)
