#include <format>
#include <iostream>

#include "app/commands.h"
#include "core/base/errors.h"
#include "core/formats/image_files.h"
#include "core/formats/mesh_writers.h"
#include "core/simulation/demo.h"

namespace whittle {

void run_demo(std::filesystem::path output_directory, const CommonOptions& common_options) {
  if (output_directory.empty()) {
    output_directory = "whittle-sample";
    for (int suffix = 2; std::filesystem::exists(output_directory); ++suffix)
      output_directory = std::format("whittle-sample-{}", suffix);
  }
  const std::filesystem::path mesh_path = std::filesystem::absolute(output_directory) / "chair.obj";
  const std::filesystem::path image_path = mesh_path.parent_path() / "before-and-after.png";
  for (const std::filesystem::path& path : {mesh_path, image_path}) {
    if (std::filesystem::exists(path))
      throw InputError(std::format("{} exists; choose another --output directory", path.string()));
  }
  const DemoResult result = generate_demo(common_options.load_shape_predictor());
  std::filesystem::create_directories(output_directory);
  write_mesh(result.mesh, mesh_path);
  write_image(result.image, image_path);
  std::cout << "Mesh: " << mesh_path.string() << '\n'
            << "Image (photo, initial prediction, after scribbles): " << image_path.string() << '\n';
}

void add_demo_command(CLI::App& app, const CommonOptions& common_options) {
  CLI::App* command = app.add_subcommand("demo", "Annotate the sample with the simulated annotator");
  const CLI::Option* output_option =
      command->add_option("-o,--output", "Output directory for the mesh and the image")->type_name("PATH");
  command->callback([&common_options, output_option] { run_demo(output_option->as<std::string>(), common_options); });
}

}  // namespace whittle
