#include "runtime/queue.hpp"

#include <algorithm>
#include <utility>

namespace lab::runtime {
namespace {

constexpr std::size_t longest_queue = 1024;  // A real driver makes the host wait, too.
constexpr unsigned polls_per_step = 4;

}  // namespace

Stream& Queue::default_stream(int device) {
  Stream*& stream = cards_[device].default_stream;
  if (!stream) {
    stream = &create_stream(device, true);
    stream->is_default = true;
  }
  return *stream;
}

Stream& Queue::create_stream(int device, bool blocking) {
  Stream& stream = streams_.emplace_back();
  stream.device = device;
  stream.blocking = blocking;
  stream.index = streams_.size() - 1;
  return stream;
}

Stream* Queue::find(const void* handle) {
  for (Stream& stream : streams_)
    if (&stream == handle && !stream.destroyed) return &stream;
  return nullptr;
}

void Queue::destroy_streams(int device) {
  for (Stream& stream : streams_) stream.destroyed |= stream.device == device;
}

std::vector<Ticket> Queue::ahead_of(const Stream& stream) const {
  const Card& card = cards_[stream.device];
  std::vector<Ticket> ahead{card.last_exclusive, stream.last};
  if (stream.is_default) {
    for (const Stream& other : streams_)
      if (other.blocking && other.device == stream.device && !other.is_default)
        ahead.push_back(other.last);
  } else if (stream.blocking && card.default_stream) {
    ahead.push_back(card.default_stream->last);
  }
  std::erase(ahead, nullptr);
  return ahead;
}

std::vector<Ticket> Queue::ends_of(const Stream& stream) const {
  if (stream.is_default) return ahead_of(stream);
  const Card& card = cards_[stream.device];
  std::vector<Ticket> ends{stream.last, card.last_exclusive};
  if (stream.blocking) ends.push_back(card.last_upload);
  std::erase(ends, nullptr);
  return ends;
}

std::vector<Ticket> Queue::ends(std::optional<int> device) const {
  std::vector<Ticket> ends;
  if (device) ends.push_back(cards_[*device].last_exclusive);
  for (const Stream& stream : streams_)
    if (!device || stream.device == *device) ends.push_back(stream.last);
  std::erase(ends, nullptr);
  std::ranges::sort(ends, std::greater{}, &Work::serial);
  return ends;
}

std::vector<Ticket> Queue::heads() const {
  std::vector<Ticket> heads;
  std::vector<bool> seen(streams_.size());
  for (const Ticket& work : pending_) {
    if ((work->started && work != running_) || seen[work->stream]) continue;
    seen[work->stream] = true;
    heads.push_back(work);
    if (streams_.size() == 1) break;
  }
  return heads;
}

Ticket Queue::push(Stream& stream, Work work) {
  auto ticket = std::make_shared<Work>(std::move(work));
  std::vector<Ticket>& after = ticket->after;
  std::erase(after, nullptr);
  const auto follow = [&](const std::vector<Ticket>& earlier) {
    after.insert(after.begin(), earlier.begin(), earlier.end());
  };
  follow(ahead_of(stream));
  spans_cards_ |= stream.device != 0;
  for (int device = 0; device < most_cards; ++device) {
    Card& card = cards_[device];
    // Only an upload's own card is held to waiting for it.
    if (card.last_upload && device != stream.device)
      merge(ticket->progress, card.last_upload->progress);
    if (!ticket->excludes[device]) continue;
    follow(ends(device));
    card.last_exclusive = ticket;
  }
  ticket->thread = std::this_thread::get_id();
  ticket->serial = pushed_++;
  ticket->stream = stream.index;
  ticket->queued_at = host_clock_;
  ticket->progress.resize(std::max(ticket->progress.size(), stream.index + 1));
  ticket->progress[stream.index] = pushed_;
  const auto view = views_.find(ticket->thread);
  merge(ticket->progress, view == views_.end() ? waited_for_ : view->second);
  for (const Ticket& earlier : ticket->after) merge(ticket->progress, earlier->progress);
  if (const Ticket& upload = cards_[stream.device].last_upload; upload && !ticket->follows(*upload))
    ticket->upload_in_flight = upload;
  stream.last = ticket;
  pending_.push_back(ticket);
  if (pending_.size() > longest_queue) wait(Ticket(pending_.front()));
  return ticket;
}

double Queue::earliest_start(const Work& work) const {
  double start = work.queued_at;
  for (const Ticket& other : work.after) start = std::max(start, other->finished_at);
  if (!in_time_order || work.engine() == protocol::Event::none) return start;
  return std::max({start, cards_[work.device].engines_free_at[work.engine()],
                   work.pageable() ? staging_free_at_ : 0});
}

void Queue::run(const Ticket& work) {
  work->started_at = earliest_start(*work);
  work->after.clear();
  running_ = work;
  work->started = true;
  work->finished_at = work->started_at + executor_.execute(work);
  cards_[work->device].engines_free_at[work->engine()] = work->finished_at;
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
  Ticket& last = cards_[upload->device].last_upload;
  if (!last || last->serial < upload->serial) last = upload;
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
