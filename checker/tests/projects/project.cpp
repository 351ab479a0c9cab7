#include "tests/projects/project.hpp"

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace lab::tests {

SampleProject::SampleProject() : folder_(home_.path() / "my project") {
  fs::copy(root() / "checker/tests/projects/sample", folder_, fs::copy_options::recursive);
}

void SampleProject::write(const std::string& name, std::string_view text) const {
  support::write_file(folder_ / name, text);
}

Result SampleProject::type(Words command) const {
  const support::Finished finished = support::run({std::move(command), folder_}, {.seconds = 600});
  REQUIRE_MESSAGE(finished.ending.why == support::Ending::exited, finished.output);
  return {finished.ending.code, finished.output, {}};
}

Result SampleProject::lab(Words arguments) const {
  arguments.insert(arguments.begin(), lab_program());
  return type(arguments);
}

Result SampleProject::with_report(Words arguments) const {
  const fs::path report = home_.path() / "report.json";
  arguments.insert(arguments.begin() + 1, {"--json", report});
  Result result = lab(arguments);
  INFO(result.text);
  result.report = json::parse(text_of(report));
  CHECK(result.report.at("exit_status") == result.status);
  return result;
}

Result SampleProject::exec(const Words& command, Words options) const {
  options.insert(options.begin(), "exec");
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return with_report(options);
}

Result SampleProject::run(Words arguments) const {
  arguments.insert(arguments.begin(), "run");
  return with_report(arguments);
}

Words findings_in(const Result& result) {
  Words findings;
  for (const json& finding : result.report.at("findings")) {
    const json& places = finding.at("locations");
    const json place = places.empty() ? json::object() : places[0];
    findings.push_back(fmt::format("{} {}:{}", finding.value("kind", ""), place.value("file", ""),
                                   place.value("text", "")));
  }
  std::ranges::sort(findings);
  return findings;
}

}  // namespace lab::tests
