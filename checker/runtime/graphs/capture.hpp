// Stream capture, and what it forbids while it lasts.
#pragma once

#include "runtime/graphs/graph.hpp"

namespace lab::runtime {

struct Capture : std::enable_shared_from_this<Capture> {
  // Spoils the capture, and refuses the call in progress.
  [[noreturn]] void invalidate(cudaError_t code, Id why,
                               std::map<std::string, std::string> arguments = {});
  void join(Stream& stream);
  void end();  // Its streams become ordinary again.

  std::shared_ptr<Graph> graph;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  unsigned long long id = 0;
  std::thread::id thread = std::this_thread::get_id();
  sim::HostStack began_at;
  std::vector<Stream*> streams;  // It began in the first.
  bool invalidated = false;
  bool ended = false;
};

void begin_capture(Stream& stream, std::shared_ptr<Graph> graph, cudaStreamCaptureMode mode);
std::shared_ptr<Graph> end_capture(Stream& stream);
void abandon_captures(int device);

void capture_node(Stream& stream, Task task);
void capture_wait(Stream& stream, const Event& event);  // Either or both are in a capture.
void extend_frontier(Stream& stream, std::span<const cudaGraphNode_t> nodes);

cudaStreamCaptureMode& thread_capture_mode();
// One that a default stream would have to wait for.
Capture* capture_blocking(const Stream& stream);

void check_apart_from_captures(const Stream& stream);
void check_not_captured(const Stream& stream, const char* instead);
void check_none_captured(int device);
// For a call that may wait, unless the modes of the captures and of the thread allow it.
void check_safe_in_captures(Id why = Id::unsafe_in_capture);

void note_uncaptured(const Work& work);
void note_graph_launch();
void report_unused_captures(bool gave_up);  // At the program's end.

}  // namespace lab::runtime
