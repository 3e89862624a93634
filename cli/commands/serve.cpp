// The `serve` command: starts the server with the options of serve_options.hpp.

#include <fmt/core.h>

#include "cli/commands/command.hpp"
#include "cli/commands/serve_options.hpp"
#include "cli/print/terminal.hpp"
#include "core/util/error.hpp"
#include "server/http/server.hpp"

namespace warpfit::cli {
namespace {

ExitStatus run_serve(const Invocation& invocation, api::Context& context) {
  const api::Fields fields = with_environment(invocation.fields);
  try {
    http::serve(read_serve_options(fields, context), context, [&](const std::string& url) {
      print(fmt::format("Listening on {}\n", url));
      flush_output();
      context.lab.start_background_check();
    });
  } catch (const InputError& error) {
    const bool is_from_environment =
        api::find_field(fields, error.field()) && !api::find_field(invocation.fields, error.field());
    if (!is_from_environment) {
      throw;
    }
    throw InputError(error.field(),
                     fmt::format("{} The value comes from {}.", error.what(), variable_for(error.field())));
  }
  context.lab.stop();
  return ExitStatus::fine;
}

}  // namespace

std::vector<Command> serve_commands() {
  return {{.name = "serve",
           .summary = "Serve the page and the REST API. Each option can also be set as a WARPFIT_ variable",
           .fields = serve_fields(),
           .examples = "warpfit serve\n"
                       "warpfit serve --host 0.0.0.0 --token-file /etc/warpfit/token --log json\n"
                       "WARPFIT_PORT=9000 warpfit serve",
           .run = run_serve,
           .takes_json = false}};
}

}  // namespace warpfit::cli
