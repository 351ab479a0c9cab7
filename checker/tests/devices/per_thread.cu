// Each host thread's own default stream. cases.cuh explains the comments.
#include "cases.cuh"

CASE(default_stream_is_captured) {  // right
  const Buffer a;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal);
  set<<<1, n>>>(a, 6);
  cudaStreamEndCapture(nullptr, &graph);
  EXPECT(first_of(a) == 0);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, nullptr);
  EXPECT(first_of(a) == 6);
}

CASE(other_streams_do_not_wait) {  // stream-race: Streams do not wait for each other
  const Buffer a;
  set<<<1, n, 0, new_stream()>>>(a, 1);  // here
  EXPECT(first_of(a) == 0);
}
