#include "analyses/races/proxy_fences.hpp"

#include <algorithm>
#include <deque>

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

constexpr std::size_t fences_kept = 16;  // More than a pipeline has stages.

struct UnfencedWrites {
  std::vector<Record> by_word;  // With no lanes if there is none.
  std::size_t count = 0;
};

struct ProxyFence {
  Record record;
  VectorClock past;
};

struct WarpFences {
  std::deque<ProxyFence> latest;
};

// All that comes before some fence that comes before the work.
struct Fenced {
  std::optional<VectorClock> clock;
};

VectorClock fenced_for(const Thread& thread) {
  VectorClock clock;
  for (const auto& block : thread.warp.block().cluster().blocks()) {
    for (const sim::Warp& warp : block->warps()) {
      const std::deque<ProxyFence>& fences = warp.shadow.get<WarpFences>().latest;
      if (fences.size() == fences_kept) clock.join(fences.front().past);
      for (const ProxyFence& fence : fences)
        if (HappensBefore::follows_any(fence.record, thread)) clock.join(fence.past);
    }
  }
  return clock;
}

// memcpy_async may use the copy engine, and its caller cannot know.
bool is_hidden(const sim::Source& source) {
  return source.in_library ||
         (source.in_toolkit && std::ranges::any_of(source.lines, [](const sim::SourceLine& line) {
            return line.first.find("/__memcpy_async/") != std::string::npos ||
                   line.first.ends_with("/barrier.h");
          }));
}

}  // namespace

void ProxyFences::on_launch(const sim::Launch& launch) {
  has_proxy_ = std::ranges::any_of(launch.program->ops, [](const sim::Op& op) {
    return op.is_access() && op.is(sim::Op::async_proxy);
  });
}

void ProxyFences::on_block_start(const sim::Block& block) {
  if (!has_proxy_) return;
  for (const sim::Region& region : block.shared()) region.shadow.get<UnfencedWrites>() = {};
  for (const sim::Warp& warp : block.warps()) warp.shadow.get<WarpFences>() = {};
}

void ProxyFences::on_signal(const sim::Signal& signal) {
  if (signal.kind != sim::Signal::proxy_fence || !has_proxy_) return;
  std::deque<ProxyFence>& fences = signal.warp.shadow.get<WarpFences>().latest;
  if (fences.size() == fences_kept) fences.pop_front();
  fences.push_back(
      {order_.record(signal.warp, signal.op, signal.lanes),
       order_.past_of(signal.warp, signal.lanes).under(Ordering::fence_across_barrier)});
}

void ProxyFences::check(const sim::Access& access, std::size_t offset, const Record& write) {
  const sim::Warp& warp = access.warp;
  const Thread thread = Thread::of(warp, access.thread_lane(0));
  std::optional<VectorClock>& fenced = access.async->work->shadow.get<Fenced>().clock;
  if (!fenced) fenced = fenced_for(thread);
  const sim::Op& store = warp.program().ops[write.pc];
  // If it is not ordered at all, that is a race, and reported as one.
  if (unknown_lanes(write, write.lanes, *fenced) == 0 ||
      HappensBefore::unordered_lanes(write, thread) != 0 ||
      is_hidden(warp.program().sources[access.op.source]) ||
      !diagnostics_.first(&access.op, &store, 1))
    return;
  diagnostics_.add(
      {.id = Id::no_proxy_fence,
       .arguments = {{"who", subject(warp, thread.lane)},
                     {"verb", verb(access.op)},
                     {"writer", thread_name(warp.launch(), write.warp * sim::warp_size +
                                                               sim::first_lane(write.lanes))},
                     {"unit", access.op.opcode == "wgmma" ? "tensor cores" : "copy engine"}},
       .sites = {site_of(warp, access.op, verb(access.op)),
                 site_of(warp, store, "no fence follows this write")},
       .element = element_of(warp, access.op, access.region, std::int64_t(offset))});
}

void ProxyFences::on_access(const sim::Access& access) {
  const bool by_proxy = access.op.is(sim::Op::async_proxy);
  if (!has_proxy_) return mute();
  if (access.region.kind != sim::Region::shared || access.is_skipped() ||
      (!by_proxy && access.op.kind == sim::Op::load))
    return;
  auto& [by_word, count] = access.region.shadow.get<UnfencedWrites>();
  if (by_proxy && count == 0) return;
  by_word.resize(access.region.size / 4 + 1);
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t start = access.offsets[lane];
    for (std::size_t at = start; at < start + access.op.bytes(); at += 4) {
      Record& write = by_word[at / 4];
      if (by_proxy && write.lanes != 0) check(access, at, write);
      count -= write.lanes != 0;
      write = by_proxy ? Record{}
                       : order_.record(access.warp, access.op, sim::bit(access.thread_lane(lane)));
      count += !by_proxy;
    }
  }
}

}  // namespace lab::analyses
