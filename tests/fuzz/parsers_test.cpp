#include "tests/fuzz/parsers.h"

#include "core/base/errors.h"
#include "core/base/random.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

std::string mutate_bytes(std::string bytes, Random& random) {
  const auto sample_index = [&] { return random.sample_integer(0, static_cast<int>(bytes.size()) - 1); };
  if (random.sample_bernoulli(0.3)) return bytes.substr(0, sample_index());
  bytes[sample_index()] = random.sample_bernoulli(0.5) ? '9' : static_cast<char>(random.sample_integer(0, 255));
  return bytes;
}

TEST(Parsers, AcceptSeedCorpusAndThrowOnlyInputError) {
  Random random(1);
  for (const auto& [name, parser] : get_parsers()) {
    const std::vector<std::string> seed_corpus = parser.make_seed_corpus();
    EXPECT_NO_THROW(parser.parse_input(seed_corpus.front())) << name;
    int rejection_count = 0;
    for (int i = 0; i < 40; ++i) {
      try {
        parser.parse_input(
            mutate_bytes(seed_corpus[random.sample_integer(0, static_cast<int>(seed_corpus.size()) - 1)], random));
      } catch (const InputError&) {
        ++rejection_count;
      }
    }
    EXPECT_GT(rejection_count, 0) << name;
  }
}

}  // namespace
}  // namespace whittle::test
