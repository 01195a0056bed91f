#include "core/project/merge.h"

#include <iostream>

#include "app/commands.h"

namespace whittle {

void add_merge_command(CLI::App& app) {
  CLI::App* command = app.add_subcommand("merge", "Merge projects into a new project, and report conflicts");
  const auto input_paths = std::make_shared<std::vector<std::filesystem::path>>();
  command->add_option("projects", *input_paths, "Input projects; they are not modified")->required();
  const CLI::Option* output_option =
      command->add_option("-o,--output", "Output project")->type_name("PATH")->required();
  command->callback([input_paths, output_option] {
    const MergeResult result = merge_projects(*input_paths, output_option->as<std::string>());
    for (const std::string& message : result.corrupt_object_messages) std::cout << "corrupt: " << message << '\n';
    for (const MergeConflict& conflict : result.conflicts) {
      std::cout << "conflict: " << conflict.origin << '\n';
      for (const MergeConflict::Version& version : conflict.versions) {
        std::cout << "  object " << version.merged_object_id << " is object " << version.source_object_id << " of "
                  << version.project_path.string() << '\n';
      }
    }
    std::cout << result.object_count << " objects, " << result.duplicate_count << " duplicates skipped, "
              << result.conflicts.size() << " conflicts\n";
  });
}

}  // namespace whittle
