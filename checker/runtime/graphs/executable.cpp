#include "runtime/graphs/executable.hpp"

#include <unordered_map>

#include "analyses/describe.hpp"
#include "runtime/allocation.hpp"
#include "runtime/copies.hpp"
#include "runtime/graphs/capture.hpp"

namespace lab::runtime {
namespace {

// Puts the nodes of one launch in the queue. Each goes to a stream whose work it follows anyway, so
// that nodes with no path between them are in no order there either.
class Unrolling {
 public:
  Unrolling(Process& process, Stream& stream, std::shared_ptr<GraphLaunch> launch)
      : process_(process), stream_(stream), launch_(std::move(launch)) {}

  // Returns the work that nothing in the graph depends on.
  std::vector<Ticket> queue_graph(const Graph& graph, const Ticket& start) {
    std::unordered_map<const Node*, Ticket> tickets;
    std::vector<Ticket> ends{start};
    for (const Node* node : graph.in_order()) {
      std::vector<Ticket> after;
      after.reserve(node->dependencies.size());
      for (const Node* earlier : node->dependencies) after.push_back(tickets[earlier]);
      if (after.empty()) after = {start};
      std::ranges::sort(after, {}, &Work::serial);
      const Step step{*node, after};
      tickets[node] =
          node->enabled
              ? std::visit([&](const auto& task) { return queue(step, task); }, node->task)
              : mark(after);
      if (node->dependents.empty()) ends.push_back(tickets[node]);
    }
    return ends;
  }

  // As in a stream, ordinary host memory is read and written before the call returns.
  const std::vector<Ticket>& pageable_copies() const { return pageable_copies_; }

 private:
  struct Step {
    const Node& node;
    std::vector<Ticket> after;
  };

  Stream& stream_after(const std::vector<Ticket>& after) {
    const auto is_free = [&](const Stream* stream) {
      return !stream->last || std::ranges::any_of(after, [&](const Ticket& work) {
        return work->follows(*stream->last);
      });
    };
    if (is_free(&stream_)) return stream_;
    std::vector<Stream*>& branches = stream_.branches;
    if (const auto found = std::ranges::find_if(branches, is_free); found != branches.end())
      return **found;
    return *branches.emplace_back(
        &process_.simulation().queue.create_stream(stream_.device, false));
  }

  Ticket mark(const std::vector<Ticket>& after, Stream* stream = nullptr) {
    return process_.simulation().queue.push(stream ? *stream : stream_after(after),
                                            {.operation = Marker{}, .after = after});
  }

  Ticket submit(const Step& step, Work work) {
    work.queued_from = step.node.added_at;
    work.device = step.node.device;
    work.after = step.after;
    work.graph = launch_;
    work.captured = step.node.captured;
    Ticket ticket = process_.simulation().submit(stream_after(step.after), std::move(work));
    if (!ticket->host_memory.empty()) launch_->with_host_memory.push_back(ticket);
    return ticket;
  }

  void report_gone(const Step& step, protocol::Diagnostic diagnostic, const sim::Region* region) {
    diagnostic.sites = {{.addresses = launch_->launched_at}, {"the node", {}, step.node.added_at}};
    if (region) {
      diagnostic.element = {region->name};
      analyses::add_origin(diagnostic, *region);
    }
    process_.diagnose(diagnostic);
  }

  bool is_gone(const Step& step, const End& end, const char* work) {
    if (end.gone())
      report_gone(step, {.id = Id::graph_uses_freed_memory, .arguments = {{"work", work}}},
                  end.region);
    return end.gone();
  }

  bool is_gone(const Step& step, const HostLifetime& memory, const char* what) {
    const char* ended = memory.what_ended();
    if (ended)
      report_gone(
          step,
          {.id = Id::graph_uses_dead_host_memory, .arguments = {{"what", what}, {"memory", ended}}},
          nullptr);
    return ended != nullptr;
  }

  Ticket queue(const Step& step, const KernelCall& call) {
    return submit(step, work_of(process_.device(step.node.device), call));
  }
  Ticket queue(Step step, const CopyNode& copy) {
    const Copy& first = copy.slices.front();
    if (is_gone(step, first.to, "a copy") || is_gone(step, first.from, "a copy") ||
        is_gone(step, copy.source, "a copy's source") ||
        is_gone(step, copy.destination, "a copy's destination"))
      return mark(step.after);
    for (Copy slice : copy.slices) {
      const bool waits = slice.to.pageable() || (slice.from.pageable() && host_may_change_);
      if (slice.from.pageable() && !waits) slice.stage();
      step.after = {submit(step, {slice, host_memory_of({slice.to, slice.from}, slice.shape)})};
      if (waits) pageable_copies_.push_back(step.after.front());
      host_may_change_ |= waits;
    }
    return step.after.front();
  }
  Ticket queue(const Step& step, const FillNode& node) {
    if (is_gone(step, node.fill.to, "a memset")) return mark(step.after);
    return submit(step, {node.fill, host_memory_of({node.fill.to}, node.fill.shape)});
  }
  Ticket queue(const Step& step, const HostNode& node) {
    if (is_gone(step, node.data, "a host function's data")) return mark(step.after);
    host_may_change_ = true;
    return submit(step, {node.call});
  }
  Ticket queue(const Step& step, const ChildNode& child) {
    return mark(queue_graph(*child.graph, mark(step.after)));
  }
  Ticket queue(const Step& step, EmptyNode /*unused*/) { return mark(step.after); }
  Ticket queue(Step step, const WaitNode& wait) {
    Stream& stream = stream_after(step.after);
    step.after.push_back(wait.event->recorded);
    return mark(step.after, &stream);
  }
  Ticket queue(const Step& step, const RecordNode& record) {
    record.event->capture = nullptr;
    return record.event->recorded = mark(step.after);
  }
  Ticket queue(const Step& step, const AllocationNode& node) {
    return submit(step, {Allocate{node.region}});
  }
  Ticket queue(const Step& step, const FreeNode& node) { return submit(step, {Free{node.region}}); }

  Process& process_;
  Stream& stream_;
  std::shared_ptr<GraphLaunch> launch_;
  std::vector<Ticket> pageable_copies_;
  bool host_may_change_ = false;  // An earlier node may write to its ordinary memory.
};

}  // namespace

Executable::Executable(Graph& from, unsigned long long given_flags)
    : Object(), graph(from.clone()), flags(given_flags), source(from.weak_from_this()) {
  graph->for_each_node([&](Node& node) { twins_[node.original] = &node; });
  ++from.executables;
  from.edited_at.reset();
}

Executable::~Executable() {
  if (const auto from = source.lock()) --from->executables;
}

Node& Executable::twin_of(cudaGraphNode_t original) const {
  const auto found = twins_.find(node_of(original).handle);
  if (found == twins_.end()) throw Refusal{cudaErrorInvalidValue, Id::node_not_instantiated};
  return *found->second;
}

void Executable::upload() const {
  std::array<std::size_t, most_cards> bytes{};
  for (const auto& node : graph->nodes)
    if (const auto* allocation = std::get_if<AllocationNode>(&node->task);
        allocation && !is_held(*allocation->region))
      bytes.at(card_of(allocation->region)) += allocation->region->size;
  for (int card = 0; card < most_cards; ++card) {
    Usage& usage = Process::get().device(card).graph_memory;
    usage.reserve(usage.used + bytes.at(card));
  }
}

void Executable::claim_memory(GraphLaunch& launch) const {
  std::vector<const sim::Region*> freed;
  for (const auto& node : graph->nodes) {
    if (const auto* free = std::get_if<FreeNode>(&node->task)) freed.push_back(free->region);
    if (const auto* allocation = std::get_if<AllocationNode>(&node->task))
      launch.allocates.insert(allocation->region);
  }
  for (const sim::Region* region : launch.allocates)
    if (is_held(*region) && !(flags & cudaGraphInstantiateFlagAutoFreeOnLaunch))
      throw Refusal{cudaErrorInvalidValue, Id::graph_memory_still_held, {}, region};
  for (const sim::Region* region : freed)
    if (!is_held(*region) && !launch.allocates.contains(region))
      throw Refusal{cudaErrorInvalidValue, Id::graph_memory_absent, {}, region};
  for (const sim::Region* region : launch.allocates) set_held(*region, true);
  for (const sim::Region* region : freed) set_held(*region, false);
}

void Executable::warn_of_stale_work() const {
  const auto warn = [](protocol::Diagnostic diagnostic) {
    diagnostic.sites.push_back({"launched here", {}, host_stack()});
    Process::get().diagnose(diagnostic);
  };
  if (failed_update) warn(*failed_update);
  if (const auto from = source.lock(); from && from->edited_at)
    warn({.id = Id::graph_edit_unused, .sites = {{.addresses = *from->edited_at}}});
}

void Executable::launch(Device& device, Stream& stream) {
  note_graph_launch();
  const auto launch = std::make_shared<GraphLaunch>(GraphLaunch{host_stack()});
  claim_memory(*launch);
  warn_of_stale_work();
  // The launches of one executable graph never overlap, whatever their streams.
  const Ticket start = device.queue.push(stream, {.operation = Marker{}, .after = {last_launch_}});
  Unrolling unrolling(device.process, stream, launch);
  std::vector<Ticket> ends = unrolling.queue_graph(*graph, start);
  last_launch_ = device.queue.push(stream, {.operation = Marker{graph}, .after = std::move(ends)});
  const std::vector<Ticket>& copies = unrolling.pageable_copies();
  if (!copies.empty()) device.wait({copies.rbegin(), copies.rend()});
  if (device.process.blocks_at_launches()) device.wait({last_launch_});
}

}  // namespace lab::runtime
