#include <spdlog/spdlog.h>

#include "app/commands.h"
#include "app/mesh_directory_options.h"

namespace whittle {

void add_pack_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("pack", "Convert a mesh directory to a compact shape pack for training");
  const auto mesh_directory = std::make_shared<MeshDirectoryOptions>(*command);
  command->get_option("--meshes")->required();
  const CLI::Option* output_option =
      command->add_option("-o,--output", "Output shape pack; must not exist")->check(CLI::NonexistentPath)->required();
  command->callback([mesh_directory, output_option] {
    const ShapePack shapes = mesh_directory->read_shape_pack();
    write_shape_pack(shapes, output_option->as<std::string>());
    spdlog::info("packed {} meshes", shapes.size());
  });
}

}  // namespace whittle
