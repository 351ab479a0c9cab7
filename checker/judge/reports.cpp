#include "judge/reports.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "protocol/wording.hpp"

// Members may be left out. nlohmann_json has a macro for that only since 3.11.
#define LAB_READ_MEMBER(member) \
  if (object.contains(#member)) object.at(#member).get_to(value.member);
#define LAB_FROM_JSON(Type, ...)                                            \
  void from_json(const nlohmann::json& object, Type& value) {               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LAB_READ_MEMBER, __VA_ARGS__)) \
  }

namespace lab::toolchain {
LAB_FROM_JSON(Site, label, lines, addresses)
}  // namespace lab::toolchain

namespace lab::judge {

using nlohmann::json;

void from_json(const json& object, Launch::Line& line) {
  object.at("site").get_to(line.site);
  object.at("counters").get_to(line.counters);
}
NLOHMANN_JSON_SERIALIZE_ENUM(Event::Kind, {{Event::call, "call"},
                                           {Event::kernel, "kernel"},
                                           {Event::other_work, "work"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Event::Engine, {{Event::none, "none"},
                                             {Event::upload, "upload"},
                                             {Event::compute, "compute"},
                                             {Event::download, "download"}})
LAB_FROM_JSON(Event, kind, name, start_us, end_us, site, error, injected, engine, pageable, stream,
              bytes, queued_us, awaited_us)
void from_json(const json& object, Allocation& allocation) {
  object.at("bytes").get_to(allocation.bytes);
  object.at("site").get_to(allocation.site);
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reach, first, last, projected_bytes, blocks, blocks_run, copied,
                                   spans)

namespace {

template <class T>
std::optional<T> maybe(const json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<T>()) : std::nullopt;
}

Launch launch_from(const json& entry) {
  return {entry.at("kernel"),       entry.at("blocks"),
          entry.at("threads"),      entry.at("sampled"),
          entry.at("estimated_us"), entry.at("simulation_seconds"),
          entry.at("counters"),     entry.at("lines"),
          entry.at("site"),         maybe<Site>(entry, "library_site")};
}

Use use_from(const json& entry) {
  return {entry.at("words_read"),          entry.at("words_projected"),
          entry.at("first_unread"),        maybe<std::size_t>(entry, "first_reread"),
          maybe<Site>(entry, "read_at"),   maybe<Site>(entry, "reread_at"),
          maybe<Site>(entry, "written_at")};
}

Finding with_buffer_named(Finding finding) {
  static const std::regex element(R"(element (-?\d+) of a buffer)");
  static const std::regex whole("the buffer|a buffer");
  const auto origin = std::ranges::find(finding.locations, "allocated here", &Location::label);
  if (origin == finding.locations.end()) return finding;
  const std::optional<std::string> name = buffer_allocated_by(origin->text);
  if (!name) return finding;
  finding.message = std::regex_replace(finding.message, element, *name + "[$1]");
  finding.message = std::regex_replace(finding.message, whole, "`" + *name + "`");
  return finding;
}

// PTX knows an array's size and not its shape, so `tile[7][0]` may be called tile[224].
Finding with_flat_index_explained(Finding finding) {
  static const std::regex element(R"((\w{1,200})\[\d{1,20}\])");
  std::smatch found;
  if (!std::regex_search(finding.message, found, element)) return finding;
  const std::regex in_rows(R"(\b)" + found.str(1) + R"(\[[^\]]{1,200}\]\[)");
  if (std::ranges::any_of(finding.locations, [&](const Location& location) {
        return std::regex_search(location.text, in_rows);
      }))
    finding.advice += " (The lab numbers an array's cells straight through, row after row.)";
  return finding;
}

// PTX knows an array's size and not its shape, so `tile[7][0]` may be called tile[224].
bool is_indexed_by_rows(const std::string& array, const std::vector<Location>& locations) {
  static const std::regex name(R"(\w{1,200})");
  if (!std::regex_match(array, name)) return false;
  const std::regex in_rows(R"(\b)" + array + R"(\[[^\]]{1,200}\]\[)");
  return std::ranges::any_of(locations, [&](const Location& location) {
    return std::regex_search(location.text, in_rows);
  });
}

Finding finding_from(protocol::Diagnostic diagnostic, std::vector<Location> locations) {
  std::optional<protocol::Element>& element = diagnostic.element;
  const auto origin = std::ranges::find(locations, protocol::allocation_label, &Location::label);
  if (element && element->array.empty() && origin != locations.end())
    element->array = buffer_allocated_by(origin->text).value_or("");
  protocol::Words words = protocol::words_for(diagnostic);
  if (element && words.message.find(element->array + "[") != std::string::npos &&
      is_indexed_by_rows(element->array, locations))
    words.advice += " (The lab numbers an array's cells straight through, row after row.)";
  return {.kind = words.kind,
          .title = words.title,
          .message = words.message,
          .advice = words.advice,
          .locations = std::move(locations),
          .id = words.id,
          .severity = words.severity};
}

}  // namespace

void read_report(const json& line, const Program& program, Call& call,
                 std::optional<Crash>& crash) {
  const auto located = [&](const json& entry) {
    return program.locate({entry.at("site").get<Site>()});
  };
  if (const auto entry = line.find("launch"); entry != line.end()) {
    call.launches.push_back(launch_from(*entry));
    if (call.launches.back().sampled && !call.early_faults) call.early_faults = call.faults.size();
  } else if (const auto entry = line.find("finding"); entry != line.end()) {
    call.faults.push_back(with_flat_index_explained(with_buffer_named(
        {entry->at("kind"), entry->at("title"), entry->at("message"), entry->at("advice"),
         program.locate(entry->at("sites").get<std::vector<Site>>())})));
  } else if (const auto entry = line.find("diagnostic"); entry != line.end()) {
    protocol::Diagnostic diagnostic{entry->at("id"), entry->at("advice"), entry->at("arguments")};
    if (const auto element = entry->find("element"); element != entry->end())
      diagnostic.element = {element->at("array"), element->at("index"), element->at("unit")};
    const Finding finding =
        finding_from(diagnostic, program.locate(entry->at("sites").get<std::vector<Site>>()));
    (finding.severity == protocol::Severity::finding ? call.faults : call.notes).push_back(finding);
  } else if (const auto entry = line.find("crash"); entry != line.end()) {
    crash = {entry->at("stopped_for"), entry->at("null"), maybe<std::string>(*entry, "buffer"),
             entry->value("freed", false), located(*entry)};
  } else if (const auto entry = line.find("range"); entry != line.end()) {
    call.ranges.push_back({entry->at("name"), entry->at("start_us"), entry->at("end_us"),
                           entry->at("closed"), entry->at("site")});
  } else if (const auto entry = line.find("event"); entry != line.end()) {
    call.timeline.push_back(*entry);
  } else if (const auto entry = line.find("recorded"); entry != line.end()) {
    read_recorded(*entry, program, call.recording);
  } else if (const auto entry = line.find("limit"); entry != line.end()) {
    throw toolchain::Unsupported({"limit", "too large to simulate", entry->at("what"),
                                  entry->at("advice"), located(*entry)});
  } else {
    const json& unsupported = line.at("unsupported");
    throw toolchain::Unsupported(unsupported.at("what").get<std::string>(), located(unsupported));
  }
}

void read_end(const json& reply, const Program& program, Call& call) {
  call.finished = !reply.at("abandoned");
  call.device_failed = reply.at("failed");
  call.waited = reply.at("waited");
  call.estimated_us = reply.at("estimated_us");
  call.host_read_bytes = reply.at("host_read_bytes");
  call.host_read_site = maybe<Site>(reply, "host_read_site");
  call.kept = reply.at("kept").get<std::vector<Allocation>>();
  reply.at("reach").get_to(call.reach);
  call.missed_results = reply.at("missed_results");
  for (const auto& [name, use] : reply.at("buffers").items()) call.inputs[name] = use_from(use);
  if (const auto freed = reply.find("freed"); freed != reply.end()) {
    call.finished = false;
    call.faults.push_back({"invalid-pointer", "the caller's memory was freed",
                           fmt::format("This frees `{}`, which belongs to the caller.",
                                       freed->at("name").get<std::string>()),
                           "Free only what you allocated. cudaDeviceReset() frees everything.",
                           program.locate({freed->at("site").get<Site>()})});
  }
}

}  // namespace lab::judge
