// A process that the judge has set up, and leaves to the debugger.
#pragma once

#include "judge/channel.hpp"
#include "protocol/debug.hpp"
#include "toolchain/program.hpp"

namespace lab::judge {

struct Debuggee {
  toolchain::Program program;
  std::unique_ptr<Channel> channel;
  std::vector<nlohmann::json> requests = {};  // For a worker, each after the reply to the last.
  support::Descriptor runtime = support::Descriptor();  // A program loads it by this number.
  std::vector<std::string> defines = {};
};

// Asks a check for the worker that is about to make a call. The check then fails.
struct Handover {
  std::string call;  // Its identity.
  std::optional<Debuggee> debuggee = {};
};

// Answers the line if it asks for the program's sources, and returns those that it names.
std::optional<protocol::debug::Sources> send_sources(const nlohmann::json& line,
                                                     const toolchain::Program& program,
                                                     Channel& channel,
                                                     const std::vector<std::string>& defines = {});

}  // namespace lab::judge
