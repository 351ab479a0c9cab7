// Calls, work and NVTX ranges, as trace events.
#include <fmt/format.h>

#include "report/sections.hpp"

namespace lab::report {
namespace {

using judge::Event;
using nlohmann::json;

constexpr std::size_t events_recorded = 20'000;

// Tracks are numbered so that they sort as they are read: the host, then each stream.
constexpr unsigned tracks_each = 100;
constexpr unsigned work_track = tracks_each - 1;

struct Slice {
  std::string name;
  const char* category;
  double start_us;
  double end_us;
  unsigned owner;  // 0 for the host, and one more than its number for a stream.
  const protocol::Site* site;
  json args = json::object();

  bool is_range() const { return std::string_view(category) == "range"; }
};

Slice slice_of(const Event& event) {
  constexpr std::array categories{"call", "kernel", "work"};
  Slice slice{event.name,
              categories.at(event.kind),
              event.start_us,
              event.end_us,
              event.kind == Event::call ? 0 : event.stream + 1,
              &event.site};
  if (event.error != 0) slice.args["error"] = event.error;
  if (event.bytes != 0) slice.args["device_bytes"] = event.bytes;
  if (event.injected) slice.args["injected"] = true;
  if (event.kind != Event::call) slice.args["queued_us"] = event.queued_us;
  return slice;
}

// A range is also drawn on each stream, over the work that was queued while it was open.
void add_ranges(const judge::Call& call, std::size_t most, std::vector<Slice>& slices) {
  std::map<unsigned, std::vector<const Event*>> streams;
  for (const Event& event : call.timeline)
    if (event.kind != Event::call) streams[event.stream].push_back(&event);
  for (std::size_t i = 0; i < std::min(most, call.ranges.size()); ++i) {
    const judge::Range& range = call.ranges[i];
    slices.push_back({range.name, "range", range.start_us, range.end_us, 0, &range.site});
    if (!range.closed) slices.back().args["never_closed"] = true;
    for (const auto& [stream, work] : streams) {
      const auto first = std::ranges::upper_bound(work, range.start_us, {}, &Event::queued_us);
      const auto last = std::ranges::upper_bound(work, range.end_us, {}, &Event::queued_us);
      if (first < last && slices.size() < call.timeline.size() + 4 * most)
        slices.push_back(
            {range.name, "range", (*first)->start_us, last[-1]->end_us, stream + 1, &range.site});
    }
  }
}

// Slices of one track must nest, so a range that straddles the end of another moves to the next.
class Tracks {
 public:
  unsigned place(const Slice& slice) {
    const std::string owner = slice.owner == 0   ? "Host"
                              : slice.owner == 1 ? "Default stream"
                                                 : fmt::format("Stream {}", slice.owner - 1);
    unsigned track = slice.owner * tracks_each + 1;
    if (!slice.is_range()) {
      names.emplace(track + work_track, owner);
      return track + work_track;
    }
    for (const unsigned last = track + work_track - 1; track < last; ++track) {
      std::vector<double>& ends = open_[track];
      while (!ends.empty() && ends.back() <= slice.start_us) ends.pop_back();
      if (ends.empty() || slice.end_us <= ends.back()) break;
    }
    open_[track].push_back(slice.end_us);
    names.emplace(track, owner + ": ranges");
    return track;
  }

  std::map<unsigned, std::string> names;

 private:
  std::map<unsigned, std::vector<double>> open_;
};

}  // namespace

json timeline_section(const RecordedCall& recorded, std::size_t most_events) {
  const judge::Call& call = recorded.call;
  std::vector<Slice> slices;
  slices.reserve(call.timeline.size());
  for (const Event& event : call.timeline) slices.push_back(slice_of(event));
  add_ranges(call, events_recorded, slices);
  std::ranges::stable_sort(
      slices, {}, [](const Slice& slice) { return std::pair(slice.start_us, -slice.end_us); });
  const std::size_t left_out = slices.size() - std::min(slices.size(), most_events);
  slices.erase(slices.end() - std::ptrdiff_t(left_out), slices.end());

  json events = json::array();
  Tracks tracks;
  for (Slice& slice : slices) {
    for (const protocol::Location& at : recorded.program->locate({*slice.site}))
      slice.args.update({{"file", clipped(at.file)}, {"line", at.line}});
    events.push_back({{"name", clipped(slice.name)},
                      {"cat", slice.category},
                      {"ph", "X"},
                      {"ts", slice.start_us},
                      {"dur", slice.end_us - slice.start_us},
                      {"pid", 1},
                      {"tid", tracks.place(slice)},
                      {"args", slice.args}});
  }
  const auto label = [&](const char* what, unsigned track, const std::string& name) {
    events.push_back(
        {{"name", what}, {"ph", "M"}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}});
  };
  label("process_name", 0, "Kernel Lab's simulator (estimated times)");
  for (const auto& [track, name] : tracks.names) label("thread_name", track, name);
  return {{"traceEvents", events},
          {"otherData",
           {{"left_out", left_out}, {"recording_full", call.timeline.size() >= events_recorded}}}};
}

}  // namespace lab::report
