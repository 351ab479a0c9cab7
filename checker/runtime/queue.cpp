#include "runtime/queue.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace lab::runtime {
namespace {

constexpr std::size_t longest_queue = 1024;  // A real driver makes the host wait, too.
constexpr unsigned polls_per_step = 4;

void merge(Progress& into, const Progress& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

}  // namespace

const void* Work::place() const {
  static std::set<sim::HostStack> places;
  return &*places.insert(queued_from).first;
}

Stream& Queue::create_stream(bool blocking) {
  streams_.emplace_back().blocking = blocking;
  streams_.back().index = streams_.size();
  return streams_.back();
}

Stream* Queue::find(const void* handle) {
  for (Stream& stream : streams_)
    if (&stream == handle && !stream.destroyed) return &stream;
  return nullptr;
}

void Queue::destroy_streams() {
  for (Stream& stream : streams_) stream.destroyed = true;
}

std::vector<Ticket> Queue::ahead_of(const Stream& stream) const {
  std::vector<Ticket> ahead{stream.last};
  if (&stream == &default_) {
    for (const Stream& other : streams_)
      if (other.blocking) ahead.push_back(other.last);
  } else if (stream.blocking) {
    ahead.push_back(default_.last);
  }
  std::erase(ahead, nullptr);
  return ahead;
}

std::vector<Ticket> Queue::heads() const {
  std::vector<Ticket> heads;
  std::vector<bool> seen(streams_.size() + 1);
  for (const Ticket& work : pending_) {
    if ((work->done() && work != running_) || seen[work->stream]) continue;
    seen[work->stream] = true;
    heads.push_back(work);
    if (streams_.empty()) break;
  }
  return heads;
}

Ticket Queue::push(Stream& stream, Work work, Ticket also_after) {
  auto ticket = std::make_shared<Work>(std::move(work));
  ticket->after = ahead_of(stream);
  if (also_after) ticket->after.push_back(std::move(also_after));
  ticket->serial = pushed_++;
  ticket->stream = stream.index;
  ticket->queued_at = host_clock_;
  ticket->progress.resize(stream.index + 1);
  ticket->progress.back() = pushed_;
  merge(ticket->progress, waited_for_);
  for (const Ticket& earlier : ticket->after) merge(ticket->progress, earlier->progress);
  stream.last = ticket;
  pending_.push_back(ticket);
  if (pending_.size() > longest_queue) wait(Ticket(pending_.front()));
  return ticket;
}

double Queue::earliest_start(const Work& work) const {
  double start = work.queued_at;
  for (const Ticket& other : work.after) start = std::max(start, other->finished_at);
  if (!in_time_order || work.engine == Work::none) return start;
  return std::max({start, engines_free_at_[work.engine], work.pageable ? staging_free_at_ : 0});
}

void Queue::run(const Ticket& work) {
  work->started_at = earliest_start(*work);
  work->after.clear();
  running_ = work;
  work->finished_at = work->started_at + std::exchange(work->run, nullptr)();
  engines_free_at_[work->engine] = work->finished_at;
  if (work->pageable) staging_free_at_ = work->finished_at;
  running_ = nullptr;
}

void Queue::run_soonest_first(const Ticket& ticket) {
  while (!ticket->done()) {
    std::vector<Ticket> ready = heads();
    std::erase_if(
        ready, [](const Ticket& work) { return !std::ranges::all_of(work->after, &Work::done); });
    run(*std::ranges::min_element(ready, {},
                                  [&](const Ticket& work) { return earliest_start(*work); }));
  }
}

void Queue::run_newest_first(const Ticket& ticket) {
  for (std::vector<Ticket> stack{ticket}; !stack.empty();) {
    const Ticket work = stack.back();
    const auto earlier = std::find_if(work->after.rbegin(), work->after.rend(),
                                      [](const Ticket& other) { return !other->done(); });
    if (earlier != work->after.rend()) {
      stack.push_back(*earlier);
      continue;
    }
    stack.pop_back();
    run(work);
  }
}

void Queue::wait(const Ticket& ticket) {
  if (!ticket) return;
  if (!ticket->done()) {
    on_start();
    in_time_order ? run_soonest_first(ticket) : run_newest_first(ticket);
    std::erase_if(pending_, [](const Ticket& work) { return work->done(); });
    on_stop();
  }
  host_clock_ = std::max(host_clock_, ticket->finished_at);
  merge(waited_for_, ticket->progress);
}

void Queue::wait(Stream& stream) {
  for (const Ticket& ticket : &stream == &default_ ? ahead_of(stream) : std::vector{stream.last})
    wait(ticket);
}

void Queue::wait_for_all() {
  while (!pending_.empty()) wait(Ticket(pending_.back()));
}

bool Queue::poll(const Ticket& ticket) {
  if (ticket && !ticket->done() && ++polls_ % polls_per_step == 0) {
    Ticket next = ticket;
    for (auto earlier = next->after.begin(); earlier != next->after.end();) {
      if ((*earlier)->done()) {
        ++earlier;
      } else {
        next = *earlier;
        earlier = next->after.begin();
      }
    }
    wait(next);
  }
  return !ticket || ticket->done();
}

bool Queue::poll(Stream& stream) {
  if (&stream != &default_) return poll(stream.last);
  return std::ranges::all_of(ahead_of(stream), [&](const Ticket& ticket) { return poll(ticket); });
}

}  // namespace lab::runtime
