// Reads what protocol/report.hpp describes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/call.hpp"
#include "judge/endings.hpp"

namespace lab::judge {

// Takes in one line of the report. Throws Unsupported, or Garbled for nonsense.
void read_report(const nlohmann::json& line, const Program& program, Call& call,
                 std::optional<Crash>& crash);
Finding finding_from(protocol::Diagnostic diagnostic, const Program& program);
void read_end(const nlohmann::json& reply, Call& call);  // Throws Garbled.

}  // namespace lab::judge
