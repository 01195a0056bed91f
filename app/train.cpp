#include <spdlog/spdlog.h>

#include "app/commands.h"
#include "app/mesh_directory_options.h"
#include "app/model_bundle.h"
#include "app/training_options.h"

namespace whittle {

void add_train_command(CLI::App& app, const CommonOptions& common_options) {
  CLI::App* command = app.add_subcommand("train", "Train the networks on meshes and procedural shapes");
  const auto options = std::make_shared<TrainingOptions>();
  const auto mesh_directory = std::make_shared<MeshDirectoryOptions>(*command);
  const CLI::Option* pack_option =
      command->add_option("--pack", "Shape pack written by `whittle pack`")->type_name("PATH")->excludes("--meshes");
  add_training_options(*command, *options);
  command->callback([&common_options, options, mesh_directory, pack_option] {
    options->sketch_weights_path = common_options.sketch_weights_path();
    if (options->photo_fraction > 0 || options->target == TrainingTarget::kSketch) {
      options->dinov2_path =
          make_model_store(common_options, DownloadPolicy::kOnFirstUse).resolve_model_path(kFeatureModel);
    }
    options->device = common_options.resolve_device();
    const ShapePack shapes =
        pack_option->empty() ? mesh_directory->read_shape_pack() : read_shape_pack(pack_option->as<std::string>());
    spdlog::info("training on {} meshes and procedural shapes", shapes.size());
    train_networks(shapes, *options, [](const std::string& line) { spdlog::info(line); });
    spdlog::info("wrote {}", get_output_weights_path(*options).string());
  });
}

}  // namespace whittle
