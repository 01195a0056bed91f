#include <spdlog/spdlog.h>

#include <format>
#include <map>

#include "app/commands.h"
#include "app/mesh_directory_options.h"
#include "core/base/errors.h"
#include "core/base/file_system.h"
#include "core/synthesis/shape_generator.h"
#include "models/categories.h"

namespace whittle {
namespace {

constexpr std::size_t kMaxInputMeshCount = 20'000;
constexpr std::size_t kMaxTrainingMeshCount = 1000;  // More meshes would not change the 15 PCA modes.
constexpr std::size_t kProceduralMeshCount = 120;

const std::map<std::string, Mesh (*)(Random&)>& get_shape_generators() {
  static const std::map<std::string, Mesh (*)(Random&)> kGenerators{
      {"chair", make_chair}, {"armchair", make_armchair}, {"stool", make_stool}, {"bench", make_bench},
      {"sofa", make_sofa},   {"bed", make_bed},           {"table", make_table}, {"desk", make_desk},
      {"shelf", make_shelf}, {"cabinet", make_cabinet},   {"lamp", make_lamp}};
  return kGenerators;
}

}  // namespace

void add_category_command(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("category", "Train a category model for model-based prediction from a directory of meshes");
  const auto mesh_directory = std::make_shared<MeshDirectoryOptions>(*command);
  const auto options = std::make_shared<CategoryOptions>();
  const CLI::Option* generated_option = command->add_option("--generated", "Add 120 procedural shapes of these classes")
                                            ->expected(1, 120)
                                            ->delimiter(',')
                                            ->check(CLI::IsMember(get_shape_generators()));
  command->add_option("-o,--output", options->output_path, "Output .safetensors file; must not exist")
      ->check(CLI::NonexistentPath)
      ->required();
  command->add_option("--steps", options->step_count, "Number of training steps")
      ->capture_default_str()
      ->check(CLI::PositiveNumber.description(""));
  command->add_option("--seed", options->seed, "Random seed for the procedural shapes and the views");
  command->callback([mesh_directory, options, generated_option] {
    if (!std::filesystem::is_directory(std::filesystem::absolute(options->output_path).parent_path())) {
      throw InputError(
          std::format("the parent directory of --output {} does not exist", options->output_path.string()));
    }
    const ShapePack pack = mesh_directory->read_shape_pack(kMaxInputMeshCount);
    std::vector<Mesh> meshes;
    for (std::size_t i = 0; i < pack.size(); i += 1 + ((pack.size() - 1) / kMaxTrainingMeshCount))
      meshes.push_back(pack[i].decode_mesh());
    Random random(options->seed);
    const std::vector<std::string>& class_names = generated_option->results();
    for (std::size_t i = 0; i < kProceduralMeshCount && !class_names.empty(); ++i)
      meshes.push_back(get_shape_generators().at(class_names[i % class_names.size()])(random));
    train_category(meshes, *options, [](const std::string& line) { spdlog::info(line); });
    spdlog::info("wrote {}", options->output_path.string());
  });
}

}  // namespace whittle
