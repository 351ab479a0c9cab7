#include "runtime/recorder.hpp"

#include <nlohmann/json.hpp>

#include "analyses/describe.hpp"
#include "analyses/trace.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

using analyses::Move;
using nlohmann::json;

constexpr std::size_t most_lines = 40'000;  // Over all launches. The report's size is limited.
constexpr unsigned most_races = 8;
constexpr unsigned bank_row_bytes = 128;

json describe(const sim::Region& region) {
  return {{"name", region.name},
          {"memory", analyses::memory_name(region)},
          {"bytes", region.size},
          {"skew", region.base % bank_row_bytes},
          {"origin", to_json({"", {}, region.allocated_at})}};
}

// The position of a key in a table, to which it is added if new.
template <class Key, class Describe>
std::size_t entry_for(Key key, std::map<Key, std::size_t>& known, json& table, Describe describe) {
  const auto [entry, added] = known.emplace(key, known.size());
  if (added) table.push_back(describe());
  return entry->second;
}

void add_moves(const analyses::BlockTrace& trace, json& block) {
  const sim::Program& program = *trace.launch->program;
  std::map<const sim::Region*, std::size_t> arrays;
  std::map<std::uint32_t, std::size_t> places;
  for (const char* table : {"arrays", "places", "moves"}) block[table] = json::array();
  for (const Move& move : trace.moves) {
    const sim::Op& op = *move.op;
    const auto site = [&] { return to_json({"", program.sources[op.source].lines, {}}); };
    json entry = {{"kind", move.kind},
                  {"warp", move.warp},
                  {"lanes", move.lanes},
                  {"phase", move.phase},
                  {"turn", move.turn},
                  {"instruction", &op - program.ops.data()},
                  {"place", entry_for(op.source, places, block["places"], site)},
                  {"element_bytes", op.type.size},
                  {"elements", op.elements},
                  {"refused", move.refused},
                  {"conflicts", move.conflicts},
                  {"targets", move.targets},
                  {"values", analyses::values_text(move)}};
    if (move.region)
      entry["array"] =
          entry_for(move.region, arrays, block["arrays"], [&] { return describe(*move.region); });
    block["moves"].push_back(std::move(entry));
  }
}

class Recorder : public analyses::Trace {
 public:
  Recorder(Device& device, Options options)
      : Trace(std::move(options), [this](const analyses::BlockTrace& trace) { report(trace); }),
        device_(device) {}

  void on_launch(const sim::Launch& launch) override {
    Trace::on_launch(launch);
    launch_ = &launch;
    ++launches_;
    if (line_has_code() && !std::exchange(has_code_, true)) report_recorded({{"has_code", true}});
    if (lines_ > most_lines && std::exchange(device_.call.with_lines, false))
      report_recorded({{"lines_cut", true}});
    lines_ += launch.program->sources.size();
  }

  template <class Pair>
  void witness(const std::vector<analyses::Site>& sites, const Pair* race) {
    blame();
    if (!race || races_++ >= most_races) return;
    const Pair& clash = *race;
    json sides = json::array();
    for (const auto& side : clash.sides)
      sides.push_back({{"thread", analyses::thread_name(*launch_, side.thread)},
                       {"block", analyses::block_name(*launch_, side.block)},
                       {"warp", side.thread / sim::warp_size},
                       {"site", to_json(sites.at(sides.size()))}});
    report_recorded({{"race",
                      {{"array", describe(*clash.region)},
                       {"index", clash.offset / clash.element_bytes},
                       {"sides", sides}}}});
  }

 private:
  void report(const analyses::BlockTrace& trace) const {
    const sim::Launch& launch = *trace.launch;
    json block = {{"kernel", launch.program->name},
                  {"launch", launches_},
                  {"name", analyses::block_name(launch, trace.block)},
                  {"index", trace.block},
                  {"blocks", launch.grid.volume()},
                  {"threads", launch.threads()},
                  {"turns", trace.turns},
                  {"cut", trace.cut},
                  {"faulty", trace.faulty},
                  {"endless", trace.endless}};
    if (const auto thread = watched_thread()) block["thread"] = *thread;
    add_moves(trace, block);
    report_recorded({{"block", block}});
  }

  Device& device_;
  const sim::Launch* launch_ = nullptr;
  std::size_t launches_ = 0;
  std::size_t lines_ = 0;
  unsigned races_ = 0;
  bool has_code_ = false;
};

}  // namespace

void start_recording(Device& device, const json& options) {
  static std::unique_ptr<Recorder> recorder;
  std::vector<sim::Observer*>& observers = device.machine.observers;
  std::erase(observers, recorder.get());
  recorder = std::make_unique<Recorder>(
      device, Recorder::Options{options.at("block"), options.at("thread"), options.at("file"),
                                options.at("line"), options.at("turns")});
  observers.insert(observers.begin(), recorder.get());
  device.findings.witness = [](const analyses::Finding& finding) {
    recorder->witness(finding.sites, finding.clash ? &*finding.clash : nullptr);
  };
  device.on_diagnostic = [](const protocol::Diagnostic& diagnostic,
                            const analyses::RacingPair* race) {
    if (protocol::severity_of(diagnostic.id) == protocol::Severity::finding)
      recorder->witness(diagnostic.sites, race);
  };
}

}  // namespace lab::runtime
