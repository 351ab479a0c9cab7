// What the loop shows.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/study/background.hpp"
#include "cli/study/course.hpp"
#include "cli/study/screen.hpp"

namespace lab::cli {

struct View {
  enum Pane : std::uint8_t { verdict, page, solution, list };
  enum Question : std::uint8_t { none, really_reset, really_show };

  std::size_t lesson = 0;
  Pane pane = verdict;
  Question question = none;
  std::optional<BackgroundCheck::Outcome> outcome = {};  // Nothing while a check runs.
  std::size_t hints = 0;                                 // How many stand under the verdict.
  std::size_t cursor = 0;                                // In the list.
  std::map<Pane, std::size_t> top = {};                  // The first row shown of each pane.
  std::size_t height = 1;                                // Of the pane, as last drawn.
  std::string message = {};                              // Stays until the next key.

  bool offers_hints() const { return outcome && outcome->offers_hints; }
};

// The rows of the whole screen. It also brings `top` and `height` into line with the size.
std::vector<std::string> frame_of(View& view, const Course& course, Screen::Size size);

}  // namespace lab::cli
