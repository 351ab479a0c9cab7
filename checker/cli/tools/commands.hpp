// The commands that hand a lesson or a program to one of NVIDIA's tools.
#pragma once

#include "cli/commands.hpp"

namespace lab::cli {

struct ToolRequest : Subject {
  bool systems = false;
  bool no_gpu = false;
  std::optional<std::string> json;
};

int calibrate(const std::string& file);
bool can_debug_on_card(const ToolRequest& request);
int debug_on_card(const ToolRequest& request);
int sanitize(const ToolRequest& request);
int profile(const ToolRequest& request);

}  // namespace lab::cli
