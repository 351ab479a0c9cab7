#include "course/catalog/reference.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace lab::course {

using namespace judge;

std::filesystem::path figures_file(const std::filesystem::path& reference) {
  return reference / "counters.json";
}

Counters read_figures(const std::filesystem::path& file) try {
  return nlohmann::json::parse(support::read_file(file).value_or("")).at("figures");
} catch (const nlohmann::json::exception&) {
  throw support::CannotJudge(
      fmt::format("{} is missing or damaged. Take it from a fresh copy of the lab.",
                  support::shown_path(file)));
}

void write_reference(const std::filesystem::path& reference, const Counters& figures,
                     const std::optional<toolchain::Program>& binary) {
  create_directories(reference);
  if (binary)
    support::replace_file(binary_in(reference), support::read_file(binary->binary()).value_or(""));
  support::replace_file(figures_file(reference),
                        nlohmann::json{{"format", 1}, {"figures", figures}}.dump(2) + "\n");
}

}  // namespace lab::course
