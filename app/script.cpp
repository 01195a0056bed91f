#include "core/io/script.h"

#include <iostream>

#include "app/commands.h"
#include "app/model_bundle.h"

namespace whittle {

void add_script_command(CLI::App& app, const CommonOptions& common_options) {
  app.add_subcommand("script", "Process JSON requests from standard input, one per line")->callback([&common_options] {
    std::ios::sync_with_stdio(false);  // Otherwise `std::cin` reads long requests one byte at a time.
    Session session = ModelBundle(common_options).make_session();
    run_script(session, std::cin, std::cout);
  });
}

}  // namespace whittle
