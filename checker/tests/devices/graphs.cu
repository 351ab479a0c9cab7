// Graphs. cases.cuh explains the comments.
#include <cooperative_groups.h>

#include <cub/device/device_reduce.cuh>
#include <thread>
#include <vector>

#include "cases.cuh"

void begin(cudaStream_t stream) { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }

cudaGraph_t end(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t exec = nullptr;
  cudaGraphInstantiate(&exec, graph, 0);
  return exec;
}

void run(cudaGraph_t graph, int times = 1) {
  cudaGraphExec_t exec = instantiated(graph);
  while (times-- != 0) cudaGraphLaunch(exec, nullptr);
  cudaDeviceSynchronize();
}

cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  return graph;
}

struct Setting {
  Setting(int* to, int what) : out(to), value(what) {}

  int* out;
  int value;
  void* arguments[2] = {static_cast<void*>(&out), &value};
  cudaKernelNodeParams params{
      reinterpret_cast<void*>(set), dim3(1), dim3(n), 0, arguments, nullptr};
};

cudaMemAllocNodeParams allocation() {
  cudaMemAllocNodeParams params{};
  params.poolProps.allocType = cudaMemAllocationTypePinned;
  params.poolProps.location.type = cudaMemLocationTypeDevice;
  params.bytesize = bytes;
  return params;
}

CASE(diamond) {  // right
  const Buffer a, b, c;
  cudaStream_t s = new_stream(), side = new_stream();
  begin(s);
  set<<<1, n, 0, s>>>(a, 1);
  order(s, side);
  add<<<1, n, 0, s>>>(b, a);
  add<<<1, n, 0, side>>>(c, a);
  order(side, s);
  add<<<1, n, 0, s>>>(c, b);
  run(end(s), 600);
  EXPECT(first_of(c) == 600 + 600 * 601 / 2);
}

CASE(one_graph_in_two_streams) {  // right
  const Buffer a, one;
  cudaStream_t s = new_stream(), other = new_stream();
  set<<<1, n>>>(one, 1);
  begin(s);
  add<<<1, n, 0, s>>>(a, one);
  cudaGraphExec_t exec = instantiated(end(s));
  cudaGraphLaunch(exec, s);
  cudaGraphLaunch(exec, other);
  EXPECT(first_of(a) == 2);
}

CASE(library_in_capture) {  // right
  const Buffer a, sum;
  cudaStream_t s = new_stream();
  void* scratch = nullptr;
  size_t size = 0;
  begin(s);
  set<<<1, n, 0, s>>>(a, 2);
  cub::DeviceReduce::Sum(nullptr, size, +a, +sum, n, s);
  cudaMallocAsync(&scratch, size, s);
  cub::DeviceReduce::Sum(scratch, size, +a, +sum, n, s);
  cudaFreeAsync(scratch, s);
  run(end(s), 2);
  EXPECT(first_of(sum) == 2 * n);
}

__global__ void pass_on(int* cells) {
  if (blockIdx.x == 1) ++cells[1];
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) cells[0] = cells[1];
}

CASE(cooperative_node) {  // right
  const Buffer a;
  int* cells = a;
  void* arguments[] = {static_cast<void*>(&cells)};
  cudaStream_t s = new_stream();
  begin(s);
  cudaLaunchCooperativeKernel(pass_on, 2, 1, arguments, 0, s);
  run(end(s), 3);
  EXPECT(first_of(a) == 3);
}

CASE(ordinary_host_memory) {  // right
  const Buffer a;
  int in = 0, out = 0;
  cudaStream_t s = new_stream();
  begin(s);
  cudaLaunchHostFunc(s, [](void* value) { ++*static_cast<int*>(value); }, &in);
  cudaMemcpyAsync(a, &in, sizeof in, cudaMemcpyHostToDevice, s);
  cudaMemcpyAsync(&out, a, sizeof out, cudaMemcpyDeviceToHost, s);
  run(end(s), 3);
  EXPECT(out == 3);
}

CASE(failed_update_is_handled) {  // right
  const Buffer a;
  cudaStream_t s = new_stream();
  cudaGraphExec_t exec = nullptr;
  for (const int nodes : {1, 1, 2}) {
    begin(s);
    for (int i = 1; i <= nodes; ++i) set<<<1, n, 0, s>>>(a, i);
    cudaGraph_t graph = end(s);
    cudaGraphExecUpdateResultInfo info{};
    if (!exec || cudaGraphExecUpdate(exec, graph, &info) != cudaSuccess) exec = instantiated(graph);
    cudaGraphLaunch(exec, s);
  }
  EXPECT(first_of(a) == 2);
}

CASE(threads_capture_apart) {  // right
  const auto job = [] {
    const Buffer a(managed);
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
    set<<<1, n, 0, cudaStreamPerThread>>>(a, 4);
    cudaGraphLaunch(instantiated(end(cudaStreamPerThread)), cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    EXPECT(a[0] == 4);
  };
  std::thread(job).join();
  std::thread(job).join();
}

CASE(quicker_than_launches) {  // right
  const Buffer a;
  cudaStream_t s = new_stream();
  const auto launches = [&] {
    for (int i = 0; i < 50; ++i) set<<<1, n, 0, s>>>(a, i);
  };
  const auto time_of = [&](auto work) {
    cudaEvent_t start = nullptr, stop = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start, s);
    work();
    cudaEventRecord(stop, s);
    cudaEventSynchronize(stop);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    return ms;
  };
  begin(s);
  launches();
  cudaGraphExec_t exec = instantiated(end(s));
  EXPECT(2 * time_of([&] { cudaGraphLaunch(exec, s); }) < time_of(launches));
}

CASE(missing_edge) {  // graph-race: cudaGraphAddDependencies
  const Buffer a;
  const Setting one(a, 1), two(a, 2);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &one.params);  // here
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &two.params);  // here
  run(graph);
  EXPECT(first_of(a) == 1);
}

CASE(race_with_a_child) {  // graph-race: in the same graph
  const Buffer a, b;
  const Setting one(a, 1);
  cudaGraph_t graph = new_graph(), child = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, child, nullptr, 0, &one.params);  // here
  cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child);
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, b, a, bytes, cudaMemcpyDefault);  // here
  run(graph);
}

CASE(host_node_fills_late) {  // graph-race: A host function writes
  const Buffer a, host(pinned);
  const auto fill = [](void* cells) { *static_cast<int*>(cells) = 1; };  // here
  const cudaHostNodeParams filling{fill, host};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddHostNode(&node, graph, nullptr, 0, &filling);                               // here
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, a, host, bytes, cudaMemcpyDefault);  // here
  run(graph);
}

CASE(host_node_reads_early) {  // graph-race: a host function in the same graph reads
  const Buffer host(managed);
  const Setting one(host, 1);
  const cudaHostNodeParams reading{[](void* cells) { EXPECT(*static_cast<int*>(cells) == 0); },
                                   host};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &one.params);  // here
  cudaGraphAddHostNode(&node, graph, nullptr, 0, &reading);       // here
  run(graph);
}

CASE(early_fork) {  // graph-race: A capture keeps only the order
  const Buffer a, b;
  cudaStream_t s = new_stream(), side = new_stream();
  begin(s);
  order(s, side);
  set<<<1, n, 0, s>>>(a, 1);     // here
  add<<<1, n, 0, side>>>(b, a);  // here
  order(side, s);
  run(end(s));
  EXPECT(first_of(b) == 0);
}

CASE(launched_in_another_stream) {  // stream-race: whichever streams it was captured from
  const Buffer a, b;
  cudaStream_t s = new_stream();
  begin(s);
  set<<<1, n, 0, s>>>(a, 1);                            // here
  cudaGraphLaunch(instantiated(end(s)), new_stream());  // here
  add<<<1, n, 0, s>>>(b, a);                            // here
}

CASE(host_reads_early) {  // host-does-not-wait: cudaGraphLaunch only joins a queue
  const Buffer a(pinned);
  cudaStream_t s = new_stream();
  begin(s);
  set<<<1, n, 0, s>>>(a, 1);
  cudaGraphLaunch(instantiated(end(s)), s);  // here
  EXPECT(a[0] == 0);                         // here
}

CASE(waits_in_capture) {  // wait-in-capture: Wait after cudaGraphLaunch
  const Buffer a;
  cudaStream_t s = new_stream();
  begin(s);
  cudaStreamSynchronize(s);  // here
  set<<<1, n, 0, s>>>(a, 1);
  run(end(s));
}

CASE(allocates_in_capture) {  // allocation-in-capture: cudaMallocAsync
  cudaStream_t s = new_stream();
  int* p = nullptr;
  begin(s);
  cudaMalloc(&p, bytes);  // here
  run(end(s));
}

CASE(forgets_the_stream) {  // launch-outside-capture: name the captured stream
  const Buffer a;
  cudaStream_t s = new_stream();
  begin(s);
  set<<<1, n>>>(a, 1);  // here
  run(end(s));
}

CASE(never_forks) {  // work-outside-capture: runs just once
  const Buffer a;
  cudaStream_t s = new_stream(), side = new_stream();
  begin(s);
  set<<<1, n, 0, side>>>(a, 1);  // here
  run(end(s));
}

CASE(never_joins) {  // capture-unjoined: Join each stream back
  const Buffer a;
  cudaStream_t s = new_stream(), side = new_stream();
  begin(s);
  order(s, side);
  set<<<1, n, 0, side>>>(a, 1);  // here
  run(end(s));
}

CASE(never_ends) {  // capture-never-ends: none of the captured work has run
  cudaStreamBeginCapture(new_stream(), cudaStreamCaptureModeGlobal);  // here
}

CASE(never_launches) {  // capture-never-launched: cudaGraphLaunch
  const Buffer a;
  cudaStream_t s = new_stream();
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);  // here
  set<<<1, n, 0, s>>>(a, 1);
  end(s);
}

CASE(ignores_failed_update) {  // graph-update-ignored: the number of nodes was 0, and is now 1
  const Buffer a;
  cudaStream_t s = new_stream();
  cudaGraphExec_t exec = instantiated(new_graph());
  begin(s);
  set<<<1, n, 0, s>>>(a, 1);
  cudaGraphExecUpdateResultInfo info{};
  cudaGraphExecUpdate(exec, end(s), &info);  // here
  cudaGraphLaunch(exec, s);                  // here
}

CASE(edits_the_source) {  // graph-edit-unused: An executable graph is a copy
  const Buffer a;
  const Setting one(a, 1), two(a, 2);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &one.params);
  cudaGraphExec_t exec = instantiated(graph);
  cudaGraphKernelNodeSetParams(node, &two.params);  // here
  cudaGraphLaunch(exec, nullptr);
  EXPECT(first_of(a) == 1);
}

CASE(buffer_freed_since) {  // graph-uses-freed-memory: a memset uses
  cudaStream_t s = new_stream();
  cudaGraph_t graph = nullptr;
  {
    const Buffer a;
    begin(s);
    cudaMemsetAsync(a, 0, bytes, s);  // here
    graph = end(s);
  }
  cudaGraphLaunch(instantiated(graph), s);  // here
}

CASE(kernel_buffer_freed_since) {  // use-after-free: its graph is launched here
  cudaStream_t s = new_stream();
  cudaGraph_t graph = nullptr;
  {
    const Buffer a;
    begin(s);
    set<<<1, n, 0, s>>>(a, 1);
    graph = end(s);
  }
  cudaGraphLaunch(instantiated(graph), s);  // here
}

CASE(vector_freed_since) {  // graph-uses-dead-host-memory: host memory that has been freed
  const Buffer a;
  cudaStream_t s = new_stream();
  begin(s);
  cudaMemcpyAsync(a, std::vector<int>(1 << 20).data(), bytes, cudaMemcpyDefault, s);  // here
  run(end(s));
}

[[gnu::noinline]] cudaGraph_t uploading_a_local(int* to) {
  const int value = 3;
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = nullptr;
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, &value, sizeof value, cudaMemcpyDefault);
  return graph;
}

CASE(local_has_ended) {  // graph-uses-dead-host-memory: a function that has returned
  const Buffer a;
  cudaGraphLaunch(instantiated(uploading_a_local(a)), nullptr);  // here
}

CASE(use_before_allocation) {  // graph-memory-too-early: must depend on that one
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t nodes[2] = {}, last = nullptr;
  cudaMemAllocNodeParams memory = allocation();
  cudaGraphAddMemAllocNode(&nodes[0], graph, nullptr, 0, &memory);
  const Setting one(static_cast<int*>(memory.dptr), 1);
  cudaGraphAddKernelNode(&nodes[1], graph, nullptr, 0, &one.params);  // here
  cudaGraphAddMemFreeNode(&last, graph, nodes, 2, memory.dptr);
  run(graph, 2);
}

CASE(use_after_the_graph_frees) {  // graph-memory-too-late: leave the free out of the graph
  cudaStream_t s = new_stream();
  int* p = nullptr;
  begin(s);
  cudaMallocAsync(&p, bytes, s);
  cudaFreeAsync(p, s);  // here
  run(end(s));
  set<<<1, n>>>(p, 1);  // here
}

CASE(graph_memory_starts_unset) {  // uninitialized: p[0]
  const Buffer a;
  cudaStream_t s = new_stream();
  int* p = nullptr;
  begin(s);
  cudaMallocAsync(&p, bytes, s);
  add<<<1, n, 0, s>>>(a, p);
  cudaFreeAsync(p, s);
  run(end(s));
}

CASE(graph_leaks) {  // leak: without freeing `p`
  cudaStream_t s = new_stream();
  int* p = nullptr;
  begin(s);
  cudaMallocAsync(&p, bytes, s);  // here
  run(end(s));
}

CASE(registered_memory) {  // right
  std::vector<int> values(n, 1);
  const Buffer a;
  cudaHostRegister(values.data(), bytes, cudaHostRegisterMapped);
  add<<<1, n>>>(a, values.data());
  add<<<1, n>>>(values.data(), a);
  cudaHostUnregister(values.data());
  EXPECT(values[n - 1] == 2);
}

CASE(registered_memory_read_early) {  // host-does-not-wait: The host reads
  std::vector<int> values(4096);
  cudaHostRegister(values.data(), values.size() * sizeof(int), cudaHostRegisterMapped);
  set<<<1, n>>>(&values[2048], 1);  // here
  EXPECT(values[2048] == 0);        // here
  cudaHostUnregister(values.data());
}
