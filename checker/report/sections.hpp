// The data of each part of a page. `share`, from 1 down, says how much of a long part to keep.
#pragma once

#include <nlohmann/json.hpp>

#include "report/scene.hpp"

namespace lab::report {

std::string clipped(std::string_view text, std::size_t bytes = 200);
nlohmann::json place_of(const protocol::Location& location);
std::vector<protocol::Finding> findings_of(const Scene& scene);  // Faults first.
std::vector<protocol::Finding> notes_of(const Scene& scene);

nlohmann::json source_section(const Scene& scene, double share);
nlohmann::json code_section(const Scene& scene, double share);  // Each line's PTX and SASS.
nlohmann::json blocks_section(const judge::Recording& recording, double share);
nlohmann::json races_section(const Scene& scene);
// In the Trace Event Format, which Perfetto opens and the page draws.
nlohmann::json timeline_section(const RecordedCall& recorded, std::size_t most_events);

}  // namespace lab::report
