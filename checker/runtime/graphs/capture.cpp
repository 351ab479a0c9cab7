#include "runtime/graphs/capture.hpp"

#include "analyses/describe.hpp"

namespace lab::runtime {
namespace {

constexpr const char* began_label = "the capture begins here";

struct Captures {
  std::vector<std::shared_ptr<Capture>> open;
  unsigned long long begun = 0;
  std::optional<sim::HostStack> first_finished;
  bool any_launched = false;
};

Captures& captures() {
  static Captures all;
  return all;
}

// Its last work in another stream, if the first stream does not follow it.
const Node* unjoined_node(const Capture& capture) {
  const std::vector<cudaGraphNode_t>& joined = capture.streams.front()->frontier;
  for (const Stream* stream : capture.streams)
    for (cudaGraphNode_t handle : stream->frontier)
      if (const Node* node = Node::find(handle);
          node && node->dependents.empty() && std::ranges::count(joined, handle) == 0)
        return node;
  return nullptr;
}

}  // namespace

void Capture::invalidate(cudaError_t code, Id why, std::map<std::string, std::string> arguments) {
  invalidated = true;
  throw Refusal{code, why, std::move(arguments), nullptr, {{began_label, {}, began_at}}};
}

void Capture::join(Stream& stream) {
  stream.capture = shared_from_this();
  streams.push_back(&stream);
}

void Capture::end() {
  const std::shared_ptr<Capture> self = shared_from_this();
  for (Stream* stream : streams) {
    stream->capture = nullptr;
    stream->frontier.clear();
  }
  std::exchange(graph, nullptr)->is_being_captured = false;
  ended = true;
  std::erase(captures().open, self);
}

void begin_capture(Stream& stream, std::shared_ptr<Graph> graph, cudaStreamCaptureMode mode) {
  check_enum(mode, cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed,
             "cudaStreamCaptureMode");
  if (stream.is_default) {
    forgive_missing_graphs();
    throw Refusal{cudaErrorStreamCaptureUnsupported, Id::capture_of_default_stream};
  }
  if (stream.capture) throw Refusal{cudaErrorIllegalState, Id::already_capturing};
  Capture& capture = *captures().open.emplace_back(std::make_shared<Capture>());
  graph->is_being_captured = true;
  capture.graph = std::move(graph);
  capture.mode = mode;
  capture.id = ++captures().begun;
  capture.began_at = host_stack();
  capture.join(stream);
}

std::shared_ptr<Graph> end_capture(Stream& stream) try {
  const std::shared_ptr<Capture> capture = stream.capture;
  if (!capture) throw Refusal{cudaErrorIllegalState, Id::not_capturing};
  if (capture->streams.front() != &stream)
    capture->invalidate(cudaErrorStreamCaptureUnmatched, Id::capture_unmatched);
  const Node* unjoined = unjoined_node(*capture);
  std::shared_ptr<Graph> graph = capture->graph;
  capture->end();
  if (capture->mode != cudaStreamCaptureModeRelaxed &&
      capture->thread != std::this_thread::get_id())
    capture->invalidate(cudaErrorStreamCaptureWrongThread, Id::capture_wrong_thread);
  if (capture->invalidated) throw ErrorCode{cudaErrorStreamCaptureInvalidated};
  if (unjoined)
    throw Refusal{.code = cudaErrorStreamCaptureUnjoined,
                  .why = Id::capture_unjoined,
                  .sites = {{"not joined", {}, unjoined->added_at}}};
  if (!graph->nodes.empty() && !captures().first_finished)
    captures().first_finished = capture->began_at;
  return graph;
} catch (...) {
  forgive_missing_graphs();
  throw;
}

void abandon_captures(int device) {
  for (const auto& capture : std::vector(captures().open))
    if (capture->streams.front()->device == device) capture->end();
}

void capture_node(Stream& stream, Task task) {
  Node& node = stream.capture->graph->add(std::move(task), stream.device, stream.frontier);
  node.captured = true;
  stream.frontier = {node.handle};
}

void capture_wait(Stream& stream, const Event& event) {
  if (!event.capture) {
    if (event.recorded)
      stream.capture->invalidate(cudaErrorStreamCaptureIsolation, Id::capture_isolation);
    return;
  }
  if (event.capture->ended || event.capture->invalidated) {
    if (stream.capture) stream.capture->invalidated = true;
    if (!event.capture->ended) throw ErrorCode{cudaErrorInvalidValue};
    throw Refusal{cudaErrorInvalidValue, Id::captured_event};
  }
  if (stream.is_default)
    event.capture->invalidate(cudaErrorStreamCaptureImplicit, Id::default_stream_in_capture);
  if (!stream.capture) event.capture->join(stream);
  if (stream.capture != event.capture) {
    stream.capture->invalidated = true;
    event.capture->invalidate(cudaErrorStreamCaptureMerge, Id::capture_merge);
  }
  extend_frontier(stream, event.nodes);
}

void extend_frontier(Stream& stream, std::span<const cudaGraphNode_t> nodes) {
  for (cudaGraphNode_t node : nodes)
    if (std::ranges::count(stream.frontier, node) == 0) stream.frontier.push_back(node);
}

cudaStreamCaptureMode& thread_capture_mode() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

Capture* capture_blocking(const Stream& stream) {
  if (!stream.is_default) return nullptr;
  for (const auto& capture : captures().open)
    for (const Stream* captured : capture->streams)
      if (captured->blocking && !captured->destroyed && captured->device == stream.device)
        return capture.get();
  return nullptr;
}

void check_apart_from_captures(const Stream& stream) {
  if (Capture* capture = capture_blocking(stream))
    capture->invalidate(cudaErrorStreamCaptureImplicit, Id::default_stream_in_capture);
}

void check_not_captured(const Stream& stream, const char* instead) {
  if (stream.capture)
    stream.capture->invalidate(cudaErrorStreamCaptureUnsupported, Id::not_capturable,
                               {{"instead", instead}});
}

void check_none_captured(int device) {
  for (const auto& capture : captures().open)
    if (std::ranges::count(capture->streams, device, &Stream::device) != 0)
      capture->invalidate(cudaErrorStreamCaptureUnsupported,
                          capture->thread == std::this_thread::get_id()
                              ? Id::wait_in_capture
                              : Id::device_wait_in_others_capture);
}

void check_safe_in_captures(Id why) {
  const cudaStreamCaptureMode mode = thread_capture_mode();
  for (const auto& capture : captures().open) {
    if (mode == cudaStreamCaptureModeRelaxed || capture->mode == cudaStreamCaptureModeRelaxed)
      continue;
    if (capture->thread == std::this_thread::get_id())
      capture->invalidate(cudaErrorStreamCaptureUnsupported, why);
    if (mode == cudaStreamCaptureModeGlobal && capture->mode == cudaStreamCaptureModeGlobal)
      capture->invalidate(cudaErrorStreamCaptureUnsupported, Id::unsafe_in_others_capture);
  }
}

void note_uncaptured(const Work& work) {
  for (const auto& capture : captures().open)
    if (capture->thread == work.thread && !work.graph && !capture->invalidated)
      Process::get().diagnose(
          {.id = Id::work_outside_capture,
           .arguments = {{"work", analyses::capitalised(work.name())}},
           .sites = {{.addresses = work.queued_from}, {began_label, {}, capture->began_at}}});
}

void note_graph_launch() { captures().any_launched = true; }

void report_unused_captures(bool gave_up) {
  const auto report_at = [](Id id, const sim::HostStack& where) {
    Process::get().diagnose({.id = id, .sites = {{.addresses = where}}});
  };
  const Captures& all = captures();
  for (const auto& capture : all.open)
    if (!gave_up && !capture->invalidated) report_at(Id::capture_never_ends, capture->began_at);
  if (all.first_finished && !all.any_launched)
    report_at(Id::capture_never_launched, *all.first_finished);
}

}  // namespace lab::runtime
