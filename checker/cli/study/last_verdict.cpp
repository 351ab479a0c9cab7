#include "cli/study/last_verdict.hpp"

#include <nlohmann/json.hpp>

#include "cli/study/storage.hpp"
#include "report/json.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

std::filesystem::path verdict_file(const course::Lesson& lesson) {
  return study_folder() / "verdicts" / (lesson.number + ".json");
}

}  // namespace

void keep_verdict(const course::Lesson& lesson, const judge::Verdict& verdict) try {
  // Its paths are relative to where the lab was run.
  nlohmann::json kept = nlohmann::json::parse(report::to_json(verdict));
  kept["folder"] = std::filesystem::current_path();
  create_directories(verdict_file(lesson).parent_path());
  support::replace_file(verdict_file(lesson), kept.dump());
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the verdict itself stands.
}

std::optional<std::uint64_t> last_seed(const course::Lesson& lesson) {
  const auto kept =
      nlohmann::json::parse(support::read_file(verdict_file(lesson)).value_or(""), nullptr, false);
  if (!kept.contains("seed") || !kept.at("seed").is_number_unsigned()) return std::nullopt;
  return kept.at("seed").get<std::uint64_t>();
}

}  // namespace lab::cli
