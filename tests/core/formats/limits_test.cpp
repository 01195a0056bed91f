#include <csignal>
#include <sstream>

#include "core/formats/camera_files.h"
#include "core/formats/cloud_files.h"
#include "core/formats/detail/subprocess_reader.h"
#include "core/formats/json_limits.h"
#include "core/formats/mesh_files.h"
#include "core/io/script.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

TEST(SubprocessReader, ReturnsResultsAndRecoversFromCrash) {
  std::vector<int> large_result;
  std::vector<double> empty_result{1};
  std::vector<std::string> events;
  const auto read_file_stub = [&](const std::filesystem::path& file) {
    if (file == "dies") std::raise(SIGKILL);
    if (file == "throws") throw std::length_error("odd");
    large_result.assign(1'000'000, std::stoi(file.string()));
    empty_result.clear();
  };
  const auto on_result = [&](std::size_t index) {
    events.push_back(
        std::format("{}: {} of {}, {}", index, large_result.size(), large_result.back(), empty_result.size()));
  };
  read_in_subprocess(std::vector<std::filesystem::path>{"7", "dies", "throws", "8"},
                     {.read = read_file_stub,
                      .results = {SharedBuffer(large_result), SharedBuffer(empty_result)},
                      .on_result = on_result,
                      .on_error = [&](const InputError& error) { events.emplace_back(error.what()); }});
  EXPECT_EQ(events, (std::vector<std::string>{
                        "0: 1000000 of 7, 0",
                        "dies is corrupt or exceeds the available memory: the reader subprocess terminated",
                        "cannot read throws: odd", "3: 1000000 of 8, 0"}));
}

TEST(InputLimits, RejectsHeaderCountsThatExceedFileSize) {
  const TestDirectory test_directory;
  const auto ply =
      test_directory.create_file("a.ply",
                                 "ply\nformat binary_little_endian 1.0\nelement vertex 40000000\nproperty float x\n"
                                 "property float y\nproperty float z\nend_header\n123456789012");
  const auto off = test_directory.create_file("a.off", "OFF\n3 2000000000 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
  EXPECT_TRUE(throws_input_error([&] { (void)read_mesh(ply); }, "declares more data"));
  EXPECT_TRUE(throws_input_error([&] { (void)read_mesh(off); }, "declares more data"));
  EXPECT_TRUE(throws_input_error([&] { (void)read_point_cloud(ply); }, "declares more data"));
}

TEST(InputLimits, NestingCountsOnlyBracketsOutsideStrings) {
  const std::string max_depth_json(kMaxJsonDepth, '[');
  EXPECT_TRUE(is_within_nesting_limit(max_depth_json + R"("\"[{")"));
  EXPECT_FALSE(is_within_nesting_limit(max_depth_json + R"("\\"{)"));
  const TestDirectory test_directory;
  EXPECT_TRUE(throws_input_error(
      [&] { (void)read_camera(test_directory.create_file("camera.json", max_depth_json + "[")); }, "nested deeper"));
}

TEST(InputLimits, ScriptContinuesAfterRequestExceedsLengthOrDepthLimit) {
  Session session(make_sphere_predictor());
  const auto make_padded_request = [](std::size_t length) {
    return R"({"op": "list"})" + std::string(length - 14, ' ') + "\n";
  };
  std::istringstream requests(make_padded_request(kMaxRequestBytes + 1) + make_padded_request(kMaxRequestBytes + 99) +
                              std::string(1000, '[') + "\n" + make_padded_request(kMaxRequestBytes) +
                              R"({"op": "list"})");
  std::stringstream responses;
  run_script(session, requests, responses);
  std::string line;
  for (const char* expected_text : {"longer than", "longer than", "nested deeper", R"("ok":true)", R"("ok":true)"}) {
    ASSERT_TRUE(std::getline(responses, line));
    EXPECT_TRUE(line.contains(expected_text)) << line;
  }
  EXPECT_FALSE(std::getline(responses, line));
}

}  // namespace
}  // namespace whittle::test
