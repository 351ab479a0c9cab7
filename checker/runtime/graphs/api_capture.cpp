// The calls about stream capture.
#include "runtime/graphs/capture.hpp"

namespace lab::runtime {
namespace {

struct CaptureQuestions {
  cudaStreamCaptureStatus* status;
  unsigned long long* id = nullptr;
  cudaGraph_t* graph = nullptr;
  const cudaGraphNode_t** nodes = nullptr;
  std::size_t* count = nullptr;
};

cudaError_t asking_about_capture(const char* name, cudaStream_t handle, CaptureQuestions asked) {
  return api(name, [&](Device& device) {
    const Stream& stream = find_stream(device, handle);
    result(asked.status) = cudaStreamCaptureStatusNone;
    if (capture_blocking(stream))
      throw Refusal{cudaErrorStreamCaptureImplicit, Id::default_stream_in_capture};
    const Capture* capture = stream.capture.get();
    if (!capture) return;
    *asked.status =
        capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    if (asked.id) *asked.id = capture->id;
    if (asked.graph) *asked.graph = capture->graph->handle;
    if (asked.nodes) *asked.nodes = stream.frontier.data();
    if (asked.count) *asked.count = stream.frontier.size();
  });
}

void update_frontier(Stream& stream, std::span<const cudaGraphNode_t> given, unsigned flags) {
  check_flags(flags, cudaStreamSetCaptureDependencies,
              "cudaStreamAddCaptureDependencies or cudaStreamSetCaptureDependencies");
  if (!stream.capture) throw Refusal{cudaErrorIllegalState, Id::not_capturing};
  const std::vector nodes(given.begin(), given.end());  // They may be the frontier itself.
  for (cudaGraphNode_t node : nodes) stream.capture->graph->node(node);
  if (flags == cudaStreamSetCaptureDependencies) stream.frontier.clear();
  extend_frontier(stream, nodes);
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api(__func__, [&](Device& device) {
    begin_capture(find_stream(device, stream), std::make_shared<Graph>(), mode);
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t into,
                                          const cudaGraphNode_t* nodes,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return api(__func__, [&](Device& device) {
    Stream& stream = find_stream(device, handle);
    Graph& graph = graph_of(into);
    check_plain_edges(edges, count);
    for (cudaGraphNode_t node : list_of(nodes, count)) graph.node(node);
    begin_capture(stream, graph.shared_from_this(), mode);
    extend_frontier(stream, list_of(nodes, count));
  });
}
#endif

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api(__func__, [&](Device& device) {
    if (graph) *graph = nullptr;
    std::shared_ptr<Graph> captured = end_capture(find_stream(device, stream));
    if (graph) *graph = Graph::hold(std::move(captured)).handle;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return asking_about_capture(__func__, stream, {status});
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api(__func__, [&](Device&) {
    check_enum(result(mode), cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed,
               "cudaStreamCaptureMode");
    std::swap(*mode, thread_capture_mode());
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  std::size_t found = 0;
  const cudaError_t error =
      asking_about_capture(__func__, stream, {status, id, graph, nodes, &found});
  thread_local std::vector<cudaGraphEdgeData> plain;
  plain.resize(std::max(plain.size(), found));
  if (edges) *edges = plain.data();
  if (count) *count = found;
  return error;
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* edges, size_t count,
                                                unsigned flags) {
  return api(__func__, [&](Device& device) {
    check_plain_edges(edges, count);
    update_frontier(stream_of(device, stream), list_of(nodes, count), flags);
  });
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, size_t* count) {
  return asking_about_capture("cudaStreamGetCaptureInfo", stream,
                              {status, id, graph, nodes, count});
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                size_t count, unsigned flags) {
  return api(__func__, [&](Device& device) {
    update_frontier(stream_of(device, stream), list_of(nodes, count), flags);
  });
}
#endif
