#include "runtime/queue.hpp"

#include <algorithm>
#include <utility>

namespace lab::runtime {
namespace {

constexpr std::size_t longest_queue = 1024;  // A real driver makes the host wait, too.
constexpr unsigned polls_per_step = 4;

}  // namespace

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

std::vector<Ticket> Queue::ends_of(const Stream& stream) const {
  std::vector<Ticket> ends = ahead_of(stream);
  if (&stream == &default_) return ends;
  ends = {stream.last};
  if (stream.blocking) ends.push_back(last_upload_);
  std::erase(ends, nullptr);
  return ends;
}

std::vector<Ticket> Queue::ends() const {
  std::vector<Ticket> ends{default_.last};
  for (const Stream& stream : streams_) ends.push_back(stream.last);
  std::erase(ends, nullptr);
  std::ranges::sort(ends, std::greater{}, &Work::serial);
  return ends;
}

std::vector<Ticket> Queue::heads() const {
  std::vector<Ticket> heads;
  std::vector<bool> seen(streams_.size() + 1);
  for (const Ticket& work : pending_) {
    if ((work->started && work != running_) || seen[work->stream]) continue;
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
  ticket->thread = std::this_thread::get_id();
  ticket->serial = pushed_++;
  ticket->stream = stream.index;
  ticket->queued_at = host_clock_;
  ticket->progress.resize(stream.index + 1);
  ticket->progress.back() = pushed_;
  const auto view = views_.find(ticket->thread);
  merge(ticket->progress, view == views_.end() ? waited_for_ : view->second);
  for (const Ticket& earlier : ticket->after) merge(ticket->progress, earlier->progress);
  if (last_upload_ && !ticket->follows(*last_upload_)) ticket->upload_in_flight = last_upload_;
  stream.last = ticket;
  pending_.push_back(ticket);
  if (pending_.size() > longest_queue) wait(Ticket(pending_.front()));
  return ticket;
}

double Queue::earliest_start(const Work& work) const {
  double start = work.queued_at;
  for (const Ticket& other : work.after) start = std::max(start, other->finished_at);
  if (!in_time_order || work.engine() == protocol::Event::none) return start;
  return std::max({start, engines_free_at_[work.engine()], work.pageable() ? staging_free_at_ : 0});
}

void Queue::run(const Ticket& work) {
  work->started_at = earliest_start(*work);
  work->after.clear();
  running_ = work;
  work->started = true;
  work->finished_at = work->started_at + executor_.execute(work);
  engines_free_at_[work->engine()] = work->finished_at;
  if (work->pageable()) staging_free_at_ = work->finished_at;
  running_ = nullptr;
}

void Queue::run_soonest_first(const Ticket& ticket) {
  while (!ticket->started) {
    std::vector<Ticket> ready = heads();
    std::erase_if(ready, [](const Ticket& work) {
      return !std::ranges::all_of(work->after, &Work::started);
    });
    run(*std::ranges::min_element(ready, {},
                                  [&](const Ticket& work) { return earliest_start(*work); }));
  }
}

void Queue::run_newest_first(const Ticket& ticket) {
  for (std::vector<Ticket> stack{ticket}; !stack.empty();) {
    const Ticket work = stack.back();
    const auto earlier = std::find_if(work->after.rbegin(), work->after.rend(),
                                      [](const Ticket& other) { return !other->started; });
    if (earlier != work->after.rend()) {
      stack.push_back(*earlier);
      continue;
    }
    stack.pop_back();
    run(work);
  }
}

void Queue::finish(const Ticket& ticket) {
  if (!ticket->started) {
    executor_.resume();
    in_time_order ? run_soonest_first(ticket) : run_newest_first(ticket);
    std::erase_if(pending_, [](const Ticket& work) { return work->started; });
    executor_.pause();
  }
  host_clock_ = std::max(host_clock_, ticket->finished_at);
}

void Queue::learn(const Progress& progress) {
  merge(waited_for_, progress);
  if (const auto view = views_.find(std::this_thread::get_id()); view != views_.end())
    merge(view->second, progress);
}

void Queue::wait(const Ticket& ticket) {
  if (!ticket) return;
  finish(ticket);
  learn(ticket->progress);
}

void Queue::wait(std::span<const Ticket> ends) {
  for (const Ticket& ticket : ends) wait(ticket);
}

void Queue::wait_until_staged(const Ticket& upload) {
  finish(upload);
  Progress before = upload->progress;
  before[upload->stream] = upload->serial;
  learn(before);
  if (!last_upload_ || last_upload_->serial < upload->serial) last_upload_ = upload;
}

bool Queue::poll(const Ticket& ticket) {
  if (ticket && !ticket->started && ++polls_ % polls_per_step == 0) {
    Ticket next = ticket;
    for (auto earlier = next->after.begin(); earlier != next->after.end();) {
      if ((*earlier)->started) {
        ++earlier;
      } else {
        next = *earlier;
        earlier = next->after.begin();
      }
    }
    wait(next);
  }
  if (ticket && ticket->started) learn(ticket->progress);
  return !ticket || ticket->started;
}

void Queue::isolate(std::span<const std::thread::id> threads) {
  std::erase_if(views_, [&](const auto& view) {
    return view.first != std::this_thread::get_id() && std::ranges::count(threads, view.first) == 0;
  });
  for (const std::thread::id thread : threads) views_.try_emplace(thread, waited_for_);
}

bool Queue::is_known_to_isolated_threads(const Work& work) const {
  return std::ranges::all_of(views_, [&](const auto& view) { return work.is_within(view.second); });
}

}  // namespace lab::runtime
