#include <iostream>

#include "app/commands.h"
#include "app/model_bundle.h"

namespace whittle {

void add_fetch_command(CLI::App& app, const CommonOptions& common_options) {
  app.add_subcommand("fetch", "Download the two pretrained photo models, 244 MB in total")->callback([&common_options] {
    const ModelStore default_store = make_model_store(common_options, DownloadPolicy::kOnRequest);
    const ModelStore store(default_store.directory(),
                           default_store.is_download_allowed() ? DownloadPolicy::kOnFirstUse : DownloadPolicy::kNever);
    for (const HubModel& model : {kFeatureModel, kSegmenterModel})
      std::cout << store.resolve_model_path(model).string() << '\n';
  });
}

}  // namespace whittle
