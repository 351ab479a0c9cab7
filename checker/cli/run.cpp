#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/pictures/places.hpp"
#include "report/json.hpp"
#include "report/scene.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::cli {
namespace {

void require_name(const char* option, const std::string& text, std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    throw support::UsageError(fmt::format(
        "{} takes a name of letters, digits and underscores, not \"{}\".", option, text));
}

}  // namespace

int run(RunRequest request) {
  judge::RunOptions& options = request.options;
  options.file = support::full_path(request.file);
  support::require_source(options.file);
  for (const std::string& define : options.compile.defines)
    require_name("-D", define, define.substr(0, define.find_first_of("=(")));
  for (const std::string& library : options.compile.libraries) require_name("-l", library, library);
  for (const std::string& folder : request.include_folders) {
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
      throw support::UsageError(fmt::format("-I names no folder: {}.", folder));
    options.compile.include_folders.push_back(std::filesystem::canonical(folder));
  }
  if (request.json) require_report_path(*request.json, options.file);
  options.keep_launches = request.json.has_value();
  report::Scene scene{support::shown_path(options.file)};
  if (request.html) {
    if (request.json && support::full_path(*request.json) == support::full_path(*request.html))
      throw support::UsageError("--json and --html name the same file.");
    require_picture_path("--html", *request.html, ".html", options.file);
    options.listener = {
        {}, [&](const judge::Call& call, const toolchain::Program& program) {
          scene.calls.push_back({call, std::make_shared<toolchain::Program>(program)});
        }};
  }

  const report::Style style = style_for(stderr);
  const judge::Run outcome = judge::run_program(options, [&](const protocol::Finding& finding) {
    fmt::print(stderr, "{}", report::to_text(finding, style));
  });
  // Also after Ctrl-C, which is how a program that never ends is stopped.
  if (request.html) {
    scene.run = outcome;
    write_report(*request.html, report::to_page(scene));
  }
  support::pass_on_interrupt();
  fmt::print(stderr, "{}", report::closing_text(outcome, style));
  if (request.json) write_report(*request.json, report::to_json(outcome));
  return outcome.exit_status();
}

}  // namespace lab::cli
