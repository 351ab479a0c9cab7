#include "judge/reports.hpp"

#include <fmt/format.h>

#include <regex>

#include "judge/array_names.hpp"
#include "judge/channel.hpp"
#include "judge/memset_notes.hpp"
#include "protocol/json.hpp"
#include "protocol/wording.hpp"

namespace lab::judge {
namespace {

// PTX knows an array's size and not its shape, so `tile[7][0]` may be called tile[224].
bool is_indexed_by_rows(const std::string& array, const std::vector<Location>& locations) {
  static const std::regex name(R"(\w{1,200})");
  if (!std::regex_match(array, name)) return false;
  const std::regex in_rows(R"(\b)" + array + R"(\[[^\]]{1,200}\]\[)");
  return std::ranges::any_of(locations, [&](const Location& location) {
    return std::regex_search(location.text, in_rows);
  });
}

// They come last, since a finding is known by its first lines.
void add_callers(const std::vector<protocol::Site>& sites, const Program& program,
                 std::vector<Location>& locations) {
  for (const protocol::Site& site : sites) {
    std::optional<Location> inner;
    for (const protocol::SourceLine& line :
         site.is_often_wrapped ? site.lines : std::vector<protocol::SourceLine>{}) {
      std::vector<Location> own = program.locate(std::vector{protocol::Site{.lines = {line}}});
      if (own.empty()) continue;
      if (inner && std::ranges::none_of(locations, [&](const Location& shown) {
            return same_line(shown, own[0]);
          })) {
        own[0].label = site.label.empty() ? "calls line " + std::to_string(inner->line)
                                          : site.label + ", by this call";
        locations.push_back(own[0]);
      }
      inner = own[0];
    }
  }
}

// Two launches from one line of a helper are told apart by the calls that led there.
void add_host_callers(const std::vector<protocol::Site>& sites, const Program& program,
                      std::vector<Location>& locations) {
  if (sites.size() < 2 || !sites[0].lines.empty() || !sites[1].lines.empty()) return;
  const std::vector<Location> inner = program.locate(std::vector{sites[0], sites[1]});
  if (inner.size() != 2 || !same_line(inner[0], inner[1])) return;
  const auto shared = std::ranges::mismatch(sites[0].addresses, sites[1].addresses).in1 -
                      sites[0].addresses.begin();
  for (protocol::Site caller : {sites[0], sites[1]}) {
    caller.addresses.erase(caller.addresses.begin(), caller.addresses.begin() + shared);
    caller.label += ", by this call";
    for (const Location& found : program.locate(std::vector{caller}))
      if (!same_line(found, inner[0])) locations.push_back(found);
  }
}

struct ReportReader {
  const Program& program;
  Call& call;
  std::optional<Crash>& crash;

  void operator()(Launch launch) const {
    for (const Launch::Line& line : launch.lines) words_for(line.limit);  // These throw if forged.
    for (const protocol::Remedy& remedy : launch.remedies) words_for(remedy);
    if (launch.sampled && !call.early_faults) call.early_faults = call.faults.size();
    call.launches.push_back(std::move(launch));
  }
  void operator()(protocol::Listing listing) const { call.listings.push_back(std::move(listing)); }
  void operator()(Event event) const {
    if (event.kind > Event::other_work || event.engine > Event::download) throw Garbled();
    call.timeline.push_back(std::move(event));
  }
  void operator()(Range range) const { call.ranges.push_back(std::move(range)); }
  void operator()(const protocol::Diagnostic& diagnostic) const {
    const Finding finding = finding_from(diagnostic, program);
    const std::string line = finding.locations.empty() ? "" : finding.locations[0].text;
    if (is_unfounded_memset_note(diagnostic, program.text_around(finding.locations), line)) return;
    (finding.severity == protocol::Severity::finding ? call.faults : call.notes).push_back(finding);
  }
  void operator()(Recording::Block block) const {
    call.recording.blocks.push_back(located(std::move(block), program));
  }
  void operator()(Recording::Race race) const {
    call.recording.races.push_back(located(std::move(race), program));
  }
  void operator()(const Recording::State& state) const {
    call.recording.line_has_code |= state.line_has_code;
    call.recording.lines_cut |= state.lines_cut;
  }
  void operator()(const protocol::Unsupported& lack) const {
    throw toolchain::Unsupported(lack.what, program.locate({lack.site}));
  }
  void operator()(const protocol::OverLimit& limit) const {
    throw toolchain::Unsupported(finding_from(limit.why, program));
  }
  void operator()(Crash last_words) const {
    last_words.locations = program.locate({last_words.site});
    crash = std::move(last_words);
  }
};

}  // namespace

Finding finding_from(protocol::Diagnostic diagnostic, const Program& program) {
  std::vector<Location> locations = program.locate(diagnostic.sites);
  const std::string source = diagnostic.element ? program.text_around(locations) : "";
  std::optional<protocol::Element>& element = diagnostic.element;
  const auto origin = std::ranges::find(locations, protocol::allocation_label, &Location::label);
  if (element && diagnostic.id == protocol::Id::host_heap_overrun) {
    if (origin != locations.end())
      element->array = host_buffer_name(origin->text, locations[0].text);
  } else if (element && element->array.empty() && !locations.empty()) {
    element->array =
        element->unit == protocol::Element::local
            ? local_array_name(source, locations[0].text)
            : buffer_name(source, origin == locations.end() ? "" : origin->text, element->argument);
  }
  protocol::Words words = protocol::words_for(diagnostic);
  if (element && words.message.find(element->array + "[") != std::string::npos &&
      is_indexed_by_rows(element->array, locations))
    words.advice += " (The lab numbers an array's cells straight through, row after row.)";
  if (diagnostic.id == protocol::Id::local_array_overrun && element &&
      is_member_array(source, element->array))
    words.advice +=
        " (The lab counts the whole struct that holds this array, so the array itself "
        "is smaller than that.)";
  add_callers(diagnostic.sites, program, locations);
  add_host_callers(diagnostic.sites, program, locations);
  return {.kind = words.kind,
          .title = words.title,
          .message = words.message,
          .advice = words.advice,
          .locations = std::move(locations),
          .id = words.id,
          .severity = words.severity};
}

void read_report(const nlohmann::json& line, const Program& program, Call& call,
                 std::optional<Crash>& crash) try {
  std::visit(ReportReader{program, call, crash}, protocol::decode<protocol::Report>(line));
} catch (const nlohmann::json::exception&) {
  throw Garbled();
} catch (const fmt::format_error&) {
  throw Garbled();
} catch (const std::out_of_range&) {
  throw Garbled();
}

void read_end(const nlohmann::json& reply, Call& call) try {
  reply.get_to(static_cast<protocol::CallSummary&>(call));
  call.finished = !call.abandoned && !call.freed_callers_memory;
} catch (const nlohmann::json::exception&) {
  throw Garbled();
}

}  // namespace lab::judge
