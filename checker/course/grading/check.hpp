#pragma once

#include <filesystem>

#include "course/catalog/lesson.hpp"
#include "course/grading/selection.hpp"
#include "judge/call.hpp"
#include "judge/card.hpp"
#include "judge/verdict.hpp"
#include "toolchain/compiler.hpp"

namespace lab::judge {
struct Handover;
}

namespace lab::course {

struct CheckOptions {
  std::filesystem::path file;
  std::uint64_t seed = 0;
  bool use_card = true;
  std::optional<judge::Listener> listener = {};  // Is told of each call on the simulator.
  bool time_any_technique = false;  // Correct code is timed even if its technique fails.
  std::optional<std::filesystem::path> card_lock = {};  // A file, for those who share the card.
  bool profiles = false;
  std::optional<protocol::CardModel> card_model = {};  // For the learner's estimates alone.
  judge::Handover* handover = nullptr;                 // It needs a listener.
  std::filesystem::path tree = {};                     // As a toolchain::Staging's.
  const Selection* selection = nullptr;                // Otherwise every case is run.
  std::function<void(const toolchain::Program&)> on_compiled = {};
};

std::optional<judge::Card> card_for(const Lesson& lesson,
                                    std::string& why_not);  // If it is new enough.
toolchain::CompileOptions options_for(const Lesson& lesson,
                                      const std::optional<judge::Card>& card);  // Its answers.

// Grades a file as an answer to a lesson.
judge::Verdict check(const Lesson& lesson, const CheckOptions& options);

// Checks the solution, and writes what can stand in for it. Throws CannotJudge unless it passes.
void seal(const Lesson& lesson, const std::filesystem::path& reference, bool for_cards);

}  // namespace lab::course
