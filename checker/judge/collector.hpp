// Gathers what the processes of a run report into one outcome.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/endings.hpp"
#include "judge/run.hpp"

namespace lab::judge {

protocol::Options simulator_options(const RunOptions& options, unsigned architecture);

class Collector {
 public:
  Collector(const RunOptions& options, Found found);

  void add(const Finding& finding);  // Unless it is ignored, or repeats one.
  // One line of a report. Throws as read_report() does.
  void read(const nlohmann::json& line, const Program& program, std::optional<Crash>& crash);
  // Throws Unsupported if the lab's own limit ended the process.
  void add_ending(const support::Ending& ending, const Crash& crash);
  void tell_listener(const Program& program);
  Run finish();

  Run run;

 private:
  const RunOptions& options_;
  Found found_;
  Call whole_;
};

}  // namespace lab::judge
