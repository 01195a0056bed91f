#include <fstream>

#include "core/base/regex.h"
#include "tests/support.h"

namespace whittle::test {
namespace {

namespace fs = std::filesystem;

// A module may include only itself and the modules before it.
constexpr std::array<std::string_view, 16> kModuleOrder{
    "base",    "geometry", "finishing", "observation", "annotation", "priors", "synthesis", "simulation",
    "formats", "room",     "input",     "datasets",    "project",    "export", "io",        "evaluation"};
constexpr int kTrainerModuleCount = 8;

// The standard library and Eigen.
constexpr auto kCommonLibraries = R"(<[a-z_]+>|<Eigen/\w+>)";

struct Include {
  fs::path file;       // Relative to the source directory.
  std::string header;  // With its quotes or angle brackets.
};

std::vector<Include> list_includes(const fs::path& directory) {
  std::vector<Include> includes;
  for (const auto& entry : fs::recursive_directory_iterator(WHITTLE_SOURCE / directory)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("#include "))
        includes.push_back({entry.path().lexically_relative(WHITTLE_SOURCE), line.substr(9, line.find(' ', 9) - 9)});
    }
  }
  EXPECT_FALSE(includes.empty()) << directory;
  return includes;
}

// Returns the index in `kModuleOrder` of the module that contains `path`, or the module count if there is none.
std::size_t find_module_index(const fs::path& path) {
  const auto contains_path = [&](std::string_view name) {
    return path.lexically_normal().generic_string().starts_with("core/" + std::string(name) + "/");
  };
  return std::ranges::find_if(kModuleOrder, contains_path) - kModuleOrder.begin();
}

bool is_project_header(const Include& include) {
  return include.header.starts_with('"') ||
         std::regex_match(include.header, compile_regex("<(app|core|models|tests|ui)/.*"));
}

std::size_t find_included_module_index(const Include& include) {
  return find_module_index(include.header.substr(1, include.header.size() - 2));
}

bool points_upward(const Include& include) {
  return is_project_header(include) && find_included_module_index(include) > find_module_index(include.file);
}

// A header in a detail directory is private to core's sources.
bool is_public_header(const fs::path& file) {
  return file.extension() == ".h" && file.parent_path().filename() != "detail";
}

bool matches_pattern(const Include& include, const std::string& pattern) {
  return std::regex_match(include.header, compile_regex(std::string(kCommonLibraries) + "|" + pattern));
}

TEST(Layering, DetectsUpwardIncludes) {
  EXPECT_TRUE(points_upward({"core/geometry/mesh.h", R"("core/io/session.h")"}));
  EXPECT_TRUE(points_upward({"core/geometry/mesh.h", "<core/io/session.h>"}));
  EXPECT_TRUE(points_upward({"core/geometry/mesh.h", R"("../io/session.h")"}));
  EXPECT_TRUE(points_upward({"core/evaluation/trial.h", R"("models/layers.h")"}));
  EXPECT_FALSE(points_upward({"core/io/session.h", R"("core/geometry/mesh.h")"}));
}

TEST(Layering, NoIncludePointsUpward) {
  for (const Include& include : list_includes("core")) {
    EXPECT_LT(find_module_index(include.file), kModuleOrder.size()) << include.file << " is in no module";
    EXPECT_FALSE(points_upward(include)) << include.file << " includes " << include.header;
  }
}

TEST(Layering, PublicHeadersExposeOnlyEigenAndTheStandardLibrary) {
  for (const Include& include : list_includes("core")) {
    if (!is_public_header(include.file)) continue;
    EXPECT_TRUE(matches_pattern(include, R"("core/(?!.*/detail/).*)"))
        << include.file << " includes " << include.header;
  }
}

TEST(Layering, TrainerModulesUseNoCompiledLibrary) {
  for (const Include& include : list_includes("core")) {
    if (find_module_index(include.file) >= kTrainerModuleCount) continue;
    EXPECT_TRUE(matches_pattern(include, R"("core/.*|<nanoflann.hpp>|<(fcntl|unistd|sys/\w+)\.h>)"))
        << include.file << " includes " << include.header;
  }
}

TEST(Layering, ModelsAndUiDependOnlyOnCore) {
  for (const auto& [directory, pattern] :
       {std::pair{"models", R"("models/.*|<(ATen|c10|nlohmann)/.*)"}, {"ui", R"("ui/.*|<Q\w+>)"}}) {
    for (const Include& include : list_includes(directory)) {
      EXPECT_TRUE(matches_pattern(include, std::string(R"("core/(?!.*/detail/).*|)") + pattern))
          << include.file << " includes " << include.header;
    }
  }
}

}  // namespace
}  // namespace whittle::test
