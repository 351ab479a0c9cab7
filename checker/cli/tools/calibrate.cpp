// Runs the model's microbenchmarks on the user's card.
#include <fmt/format.h>

#include "cli/output.hpp"
#include "cli/pictures/places.hpp"
#include "cli/tools/commands.hpp"
#include "cli/tools/session.hpp"
#include "config.hpp"
#include "judge/card.hpp"
#include "report/layout.hpp"
#include "support/process.hpp"
#include "support/temporary.hpp"
#include "toolchain/targets.hpp"

namespace lab::cli {

int calibrate(const std::string& file) {
  const auto source =
      std::filesystem::path(config::root) / "checker/timing/calibration/calibrate.cu";
  require_picture_path("calibrate", file, ".json", source);
  std::string why_not;
  const std::optional<judge::Card> card = judge::find_card(why_not);
  if (!card) throw support::CannotJudge(fmt::format("calibrate needs a GPU: {}.", why_not));
  const support::TemporaryFolder folder;
  const std::string program = folder.path() / "calibrate";
  const std::string target = toolchain::for_card_alone(card->architecture, card->architecture);
  const support::Finished built = support::run(
      {{config::nvcc, "-std=c++17", "-w", target, source, "-o", program}}, {.seconds = 300});
  const support::Finished measured =
      built.ending.succeeded() ? support::run({{program}}, {.seconds = 300}) : built;
  if (!measured.ending.succeeded())
    throw support::CannotJudge(
        fmt::format("The {} could not be measured:\n{}", card->name,
                    measured.output.substr(measured.output.size() -
                                           std::min<std::size_t>(measured.output.size(), 600))));
  write_report(file, measured.output);
  if (file != "-")
    say(fmt::format("The {} is described. To estimate for it:\n  ./lab profile NN --card {}",
                    card->name, report::shell_word(file)));
  return judge::passed;
}

}  // namespace lab::cli
