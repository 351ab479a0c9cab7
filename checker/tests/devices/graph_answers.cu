// What the runtime answers about graphs, their capture and memory pools, used well and badly.
#include <functional>
#include <string>
#include <thread>

#include "answers.cuh"

#define CASE(name) {#name, [] { Things().name(); }}

__device__ int variable[4];
__global__ void add(int* p, int n) { p[threadIdx.x] += n; }
__global__ void twice(int* p) { p[threadIdx.x] *= 2; }
__global__ void nothing() {}

static void count(void* counter) { ++*static_cast<int*>(counter); }
static void called_back(cudaStream_t, cudaError_t, void*) {}

constexpr auto global = cudaStreamCaptureModeGlobal;
constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;
constexpr auto across = cudaMemcpyDeviceToDevice;

struct Things {
  cudaStream_t s{}, other{}, third{};
  cudaEvent_t event{}, second{}, done{};
  cudaGraph_t graph{}, copy{};
  cudaGraphExec_t exec{};
  cudaGraphNode_t a{}, b{}, c{};
  int *d{}, *e{}, *pinned{}, *managed{}, *p{};
  int host[64]{};
  int calls = 0;
  size_t n = 0;
  float ms = 0;

  Things() {
    for (cudaStream_t* each : {&s, &other, &third}) cudaStreamCreate(each);
    for (cudaEvent_t* each : {&event, &second, &done}) cudaEventCreate(each);
    for (int** each : {&d, &e}) {
      cudaMalloc(each, sizeof host);
      cudaMemset(*each, 0, sizeof host);
    }
    cudaMallocHost(&pinned, sizeof host);
    cudaMallocManaged(&managed, sizeof host);
    add<<<1, 1>>>(d, 0);
    twice<<<1, 1>>>(d);
    nothing<<<1, 1>>>();
    cudaMemcpyToSymbol(variable, host, 4);
    cudaEventRecord(done);
    cudaDeviceSynchronize();
  }

  static int status(cudaStream_t stream) {
    cudaStreamCaptureStatus found{};
    return cudaStreamIsCapturing(stream, &found) == cudaSuccess ? found : -1;
  }
  static int first(const int* on_device) {
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDefault);
    return value;
  }
  static std::vector<cudaGraphNode_t> nodes(cudaGraph_t of) {
    size_t size = 0;
    cudaGraphGetNodes(of, nullptr, &size);
    std::vector<cudaGraphNode_t> all(size);
    if (size != 0) cudaGraphGetNodes(of, all.data(), &size);
    return all;
  }
  // Each node's type, and how many it depends on.
  static std::string shape(cudaGraph_t of) {
    std::string text;
    for (cudaGraphNode_t node : of ? nodes(of) : std::vector<cudaGraphNode_t>{}) {
      cudaGraphNodeType type{};
      size_t before = 0;
      cudaGraphNodeGetType(node, &type);
      cudaGraphNodeGetDependencies(node, nullptr, PLAIN_EDGES & before);
      text += " " + std::to_string(type) + "/" + std::to_string(before);
    }
    return text;
  }
  void show_shape() const { std::printf("  shape%s\n", shape(graph).c_str()); }
  cudaError_t link(cudaGraphNode_t from, cudaGraphNode_t to) const {
    return cudaGraphAddDependencies(graph, &from, &to, PLAIN_EDGES 1);
  }
  cudaError_t unlink(cudaGraphNode_t from, cudaGraphNode_t to) const {
    return cudaGraphRemoveDependencies(graph, &from, &to, PLAIN_EDGES 1);
  }
  cudaError_t instantiate(unsigned long long flags = 0) {
    return cudaGraphInstantiateWithFlags(&exec, graph, flags);
  }
  cudaError_t launch(cudaStream_t stream, int amount = 1) const {
    add<<<1, 1, 0, stream>>>(d, amount);
    return cudaGetLastError();
  }
  cudaGraph_t captured(const std::function<void()>& work) const {
    cudaGraph_t made = nullptr;
    cudaStreamBeginCapture(s, global);
    work();
    cudaStreamEndCapture(s, &made);
    return made;
  }
  void fork_to(cudaStream_t stream) const {
    cudaEventRecord(event, s);
    cudaStreamWaitEvent(stream, event);
  }
  void join(cudaStream_t stream) const {
    cudaEventRecord(second, stream);
    cudaStreamWaitEvent(s, second);
  }

  int amount = 1;
  void* arguments[2] = {static_cast<void*>(&d), &amount};
  cudaKernelNodeParams adding() {
    return {reinterpret_cast<void*>(add), dim3(1), dim3(1), 0, arguments, nullptr};
  }
  static cudaMemAllocNodeParams allocating(size_t bytes) {
    cudaMemAllocNodeParams params{};
    params.poolProps.allocType = cudaMemAllocationTypePinned;
    params.poolProps.location.type = cudaMemLocationTypeDevice;
    params.bytesize = bytes;
    return params;
  }

  void capture() {
    unsigned long long id = 0;
    const cudaGraphNode_t* last = nullptr;
    cudaStreamCaptureStatus found{};
    VALUE(status(s));
    SHOW(cudaStreamEndCapture(s, &graph));
    SHOW(cudaStreamBeginCapture(nullptr, global));
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, global));
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureMode(3)));
    SHOW(cudaStreamBeginCapture(s, global));
    SHOW(cudaStreamBeginCapture(s, global));
    VALUE(status(s));
    cudaGetLastError();
    SHOW(launch(s));
    cudaStreamGetCaptureInfo(s, &found, &id, &copy, &last, PLAIN_EDGES & n);
    VALUE(n);
    VALUE(last[0] == nodes(copy)[0]);
    SHOW(cudaStreamEndCapture(s, &graph));
    VALUE(graph == copy);
    VALUE(first(d));
    SHOW(instantiate());
    SHOW(cudaGraphDestroy(graph));
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaGraphLaunch(exec, other));
    SHOW(cudaGraphLaunch(exec, nullptr));
    SHOW(cudaGraphExecDestroy(exec));
    VALUE(first(d));
    SHOW(cudaStreamBeginCapture(cudaStreamPerThread, global));
    SHOW(launch(cudaStreamPerThread));
    SHOW(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    show_shape();
    graph = captured([] {});
    SHOW(instantiate());
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaGraphLaunch(nullptr, s));
    SHOW(cudaGraphDestroy(nullptr));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphInstantiateWithFlags(&exec, nullptr, 0));
    cudaStreamBeginCapture(s, global);
    SHOW(cudaStreamEndCapture(s, nullptr));
    VALUE(status(s));
  }

  // The call's answer, then the stream's status, the end's answer and the graph.
  void during_capture(const char* name, const std::function<cudaError_t()>& call) {
    struct Way {
      const char* name;
      cudaStreamCaptureMode mode;
      unsigned flags;
      bool elsewhere;
    };
    std::printf("  %s\n", name);
    std::string previous;
    for (const Way way :
         {Way{"global", global, cudaStreamDefault, false},
          Way{"non-blocking", global, cudaStreamNonBlocking, false},
          Way{"local", cudaStreamCaptureModeThreadLocal, cudaStreamNonBlocking, false},
          Way{"relaxed", cudaStreamCaptureModeRelaxed, cudaStreamNonBlocking, false},
          Way{"relaxed, blocking", cudaStreamCaptureModeRelaxed, cudaStreamDefault, false},
          Way{"global, other thread", global, cudaStreamNonBlocking, true},
          Way{"local, other thread", cudaStreamCaptureModeThreadLocal, cudaStreamNonBlocking,
              true}}) {
      cudaStreamCreateWithFlags(&s, way.flags);
      cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
      cudaEventCreate(&event);
      cudaMalloc(&e, sizeof host);
      cudaMallocHost(&pinned, sizeof host);
      cudaMallocAsync(&p, sizeof host, other);
      copy = captured([&] { nothing<<<1, 1, 0, s>>>(); });
      cudaGraphInstantiateWithFlags(&exec, copy, 0);
      cudaDeviceSynchronize();
      cudaStreamBeginCapture(s, way.mode);
      launch(s);
      cudaEventRecord(event, s);
      cudaError_t answer{};
      if (way.elsewhere)
        std::thread([&] { answer = call(); }).join();
      else
        answer = call();
      std::string line = cudaGetErrorName(answer) + (" " + std::to_string(status(s)) + " ");
      graph = nullptr;
      line += cudaGetErrorName(cudaStreamEndCapture(s, &graph));
      line += shape(graph);
      if (line != previous) std::printf("    from %s: %s\n", way.name, line.c_str());
      previous = line;
      cudaDeviceSynchronize();
      cudaHostUnregister(host);
      cudaGetLastError();
    }
  }
#define DURING(...) during_capture(#__VA_ARGS__, [&] { return __VA_ARGS__; })

  void memory_during_capture() {
    DURING(cudaMalloc(&p, 4));
    DURING(cudaMallocHost(&p, 4));
    DURING(cudaMallocManaged(&p, 4));
    DURING(cudaFree(e));
    DURING(cudaFree(p));
    DURING(cudaFree(nullptr));
    DURING(cudaFreeHost(pinned));
    DURING(cudaHostRegister(host, sizeof host, 0));
    DURING(cudaMallocAsync(&p, 4, s));
    DURING(cudaMallocAsync(&p, 4, other));
    DURING(cudaFreeAsync(p, other));
    DURING(cudaFreeAsync(p, s));
    DURING(cudaMemGetInfo(&n, &n));
    DURING(cudaMemcpy(e, host, 4, up));
    DURING(cudaMemcpy(host, e, 4, down));
    DURING(cudaMemset(e, 0, 4));
    DURING(cudaMemcpyToSymbol(variable, host, 4));
    DURING(cudaMemcpyAsync(e, pinned, 4, up));
    DURING(cudaMemcpyAsync(e, pinned, 4, up, s));
    DURING(cudaMemcpyAsync(e, host, 4, up, s));
    DURING(cudaMemcpyAsync(host, d, 4, down, s));
    DURING(cudaMemcpyAsync(host, host + 1, 4, cudaMemcpyHostToHost, s));
    DURING(cudaMemcpyAsync(host, d, 4, down, other));
    DURING(cudaMemcpyAsync(e, d, 0, across, s));
    DURING(cudaMemcpyAsync(e, d, 4096, across, s));
    DURING(cudaMemcpyToSymbolAsync(variable, pinned, 4, 0, up, s));
    DURING(cudaMemsetAsync(e, 0, 4, s));
    DURING(cudaMemsetAsync(e, 0, 0, s));
    DURING(cudaStreamAttachMemAsync(s, managed));
    DURING(prefetch());
  }
  cudaError_t prefetch() const {
#if CUDART_VERSION >= 13000
    return cudaMemPrefetchAsync(managed, 4, {cudaMemLocationTypeDevice, 0}, 0, s);
#else
    return cudaMemPrefetchAsync(managed, 4, 0, s);
#endif
  }

  void waits_during_capture() {
    DURING(cudaDeviceSynchronize());
    DURING(cudaStreamSynchronize(s));
    DURING(cudaStreamQuery(s));
    DURING(cudaStreamSynchronize(other));
    DURING(cudaStreamQuery(other));
    DURING(cudaStreamSynchronize(nullptr));
    DURING(cudaStreamQuery(nullptr));
    DURING(cudaEventSynchronize(done));
    DURING(cudaEventQuery(done));
    DURING(cudaEventElapsedTime(&ms, done, done));
    DURING(cudaEventSynchronize(event));
    DURING(cudaEventQuery(event));
    DURING(cudaEventElapsedTime(&ms, done, event));
    DURING(cudaEventRecord(event, nullptr));
    DURING(cudaEventRecord(event, other));
    DURING(cudaEventRecordWithFlags(event, s, cudaEventRecordExternal));
    DURING(cudaStreamWaitEvent(s, done));
    DURING(cudaStreamWaitEvent(s, second));
    DURING(cudaStreamWaitEvent(s, done, cudaEventWaitExternal));
    DURING(cudaStreamWaitEvent(s, event, cudaEventWaitExternal));
    DURING(cudaStreamWaitEvent(s, event));
    DURING(cudaStreamWaitEvent(other, event));
    DURING(cudaStreamWaitEvent(nullptr, event));
    DURING(cudaEventDestroy(event));
    cudaEventRecord(second, third);
    DURING(cudaStreamWaitEvent(s, second));
  }

  void others_during_capture() {
    cudaStreamCaptureStatus found{};
    unsigned flags = 0;
    DURING(launch(nullptr));
    DURING(launch(other));
    DURING((nothing<<<1, 1, 1 << 20, s>>>(), cudaGetLastError()));
    DURING(cudaLaunchHostFunc(s, count, &calls));
    DURING(cudaStreamAddCallback(s, called_back, nullptr, 0));
    DURING(cudaStreamIsCapturing(nullptr, &found));
    DURING(cudaStreamCreate(&third));
    DURING(cudaStreamDestroy(other));
    DURING(cudaStreamGetFlags(s, &flags));
    DURING(cudaStreamGetPriority(s, &calls));
    DURING(cudaGraphLaunch(exec, s));
    DURING(cudaGraphLaunch(exec, other));
    DURING(cudaGraphUpload(exec, s));
    DURING(cudaGraphInstantiateWithFlags(&exec, copy, 0));
    DURING(cudaGraphExecDestroy(exec));
    DURING(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    DURING(cudaSetDevice(0));
    unsigned long long id = 0;
    cudaGraphExecUpdateResultInfo info{};
    cudaStreamAttrValue value{};
    DURING((nothing<<<0, 1, 0, s>>>(), cudaGetLastError()));
    DURING(cudaStreamGetId(s, &id));
    DURING(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value));
    DURING(cudaGraphExecUpdate(exec, copy, &info));
    DURING(cudaGraphDestroy(copy));
    DURING(cudaGetSymbolSize(&n, variable));
    DURING(cudaFuncSetAttribute(twice, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  }

  void broken_capture() {
    cudaStreamBeginCapture(s, global);
    fork_to(other);
    SHOW(cudaStreamSynchronize(s));
    cudaGetLastError();
    VALUE(status(other));
    SHOW(launch(s));
    SHOW(launch(other));
    SHOW(launch(nullptr));
    SHOW(cudaMemsetAsync(d, 0, 4, s));
    SHOW(cudaEventRecord(second, s));
    SHOW(cudaStreamWaitEvent(third, event));
    VALUE(status(third));
    SHOW(cudaStreamSynchronize(s));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&p, 4));
    SHOW(cudaStreamBeginCapture(s, global));
    cudaGraphCreate(&graph, 0);
    SHOW(cudaStreamEndCapture(s, &graph));
    VALUE(graph == nullptr);
    VALUE(status(s));
    VALUE(status(other));
    cudaGetLastError();
    SHOW(launch(s));
    VALUE(first(d));
  }

  void forks() {
    graph = captured([&] {
      launch(s);
      fork_to(other);
      VALUE(status(other));
      twice<<<1, 1, 0, other>>>(e);
      launch(s);
      join(other);
      launch(s);
    });
    show_shape();
    VALUE(status(other));
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&ms, event, second));
    SHOW(cudaStreamWaitEvent(third, event));
    VALUE(status(third));
    instantiate();
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&ms, event, second));
    cudaStreamBeginCapture(s, global);
    SHOW(cudaStreamWaitEvent(s, event));
    SHOW(cudaStreamEndCapture(s, &graph));
    SHOW(cudaEventRecord(event, s));
    SHOW(cudaEventSynchronize(event));

    graph = captured([&] {  // A join that says nothing new.
      launch(s);
      fork_to(other);
      launch(other);
      join(other);
      launch(s);
    });
    show_shape();

    cudaStreamBeginCapture(s, global);
    fork_to(other);
    launch(other);
    SHOW(cudaStreamEndCapture(s, &graph));
    VALUE(graph == nullptr);
    VALUE(status(s));
    VALUE(status(other));

    cudaStreamBeginCapture(s, global);
    fork_to(other);
    launch(other);
    join(other);
    launch(other);
    SHOW(cudaStreamEndCapture(s, &graph));

    cudaStreamBeginCapture(s, global);
    fork_to(other);
    SHOW(cudaStreamEndCapture(other, &graph));
    VALUE(status(s));
    VALUE(status(other));
    SHOW(cudaStreamEndCapture(s, &graph));
  }

  void two_captures() {
    cudaStreamBeginCapture(s, global);
    SHOW(cudaStreamBeginCapture(other, global));
    launch(s);
    launch(other);
    cudaEventRecord(event, other);
    SHOW(cudaStreamWaitEvent(s, event));
    SHOW(cudaStreamEndCapture(s, &graph));
    SHOW(cudaStreamEndCapture(other, &graph));
    for (const auto mode :
         {global, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
      cudaStreamCreate(&s);
      cudaStreamBeginCapture(s, mode);
      std::thread([&] { SHOW(cudaStreamEndCapture(s, &graph)); }).join();
      VALUE(status(s));
      SHOW(cudaStreamEndCapture(s, &graph));
    }
  }

  void exchanged_mode() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaStreamBeginCapture(s, global);
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode));
    VALUE(mode);
    SHOW(cudaMalloc(&p, 4));
    cudaThreadExchangeStreamCaptureMode(&mode);
    std::thread([&] {
      mode = cudaStreamCaptureModeThreadLocal;
      cudaThreadExchangeStreamCaptureMode(&mode);
      SHOW(cudaMalloc(&p, 4));
    }).join();
    SHOW(cudaStreamEndCapture(s, &graph));
  }

  void destroyed_in_capture() {
    cudaStreamBeginCapture(s, global);
    fork_to(other);
    launch(other);
    join(other);
    SHOW(cudaStreamDestroy(other));
    SHOW(cudaStreamEndCapture(s, &graph));
    cudaStreamBeginCapture(s, global);
    cudaStreamCaptureStatus found{};
    cudaStreamGetCaptureInfo(s, &found, nullptr, &graph);
    SHOW(cudaGraphDestroy(graph));
    SHOW(instantiate());
    SHOW(cudaGraphClone(&copy, graph));
    SHOW(cudaStreamDestroy(s));
    SHOW(cudaMalloc(&p, 4));
    SHOW(cudaDeviceSynchronize());
  }

  void edited_capture() {
    cudaStreamCaptureStatus found{};
    const auto depend = [&](cudaGraphNode_t node, unsigned flags) {
      return cudaStreamUpdateCaptureDependencies(s, &node, PLAIN_EDGES 1, flags);
    };
    cudaGraphCreate(&copy, 0);
    cudaGraphAddEmptyNode(&c, copy, nullptr, 0);
    SHOW(depend(c, cudaStreamSetCaptureDependencies));
    cudaStreamBeginCapture(s, global);
    cudaStreamGetCaptureInfo(s, &found, nullptr, &graph);
    launch(s);
    cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
    SHOW(depend(a, cudaStreamAddCaptureDependencies));
    launch(s);
    SHOW(cudaStreamEndCapture(s, &graph));
    show_shape();
    cudaStreamBeginCapture(s, global);
    cudaStreamGetCaptureInfo(s, &found, nullptr, &graph);
    launch(s);
    cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
    SHOW(depend(a, cudaStreamSetCaptureDependencies));
    launch(s);
    SHOW(cudaStreamEndCapture(s, &graph));
    show_shape();
    cudaStreamBeginCapture(s, global);
    cudaStreamGetCaptureInfo(s, &found, nullptr, &graph);
    launch(s);
    cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
    SHOW(depend(c, cudaStreamSetCaptureDependencies));
    SHOW(cudaStreamEndCapture(s, &graph));
    show_shape();
  }

  void what_a_capture_keeps() {
    host[0] = pinned[0] = 1;
    graph = captured([&] {
      cudaMemcpyAsync(d, host, 4, up, s);
      cudaMemcpyAsync(e, pinned, 4, up, s);
      cudaMemcpyAsync(host + 1, e, 4, down, s);
      cudaLaunchHostFunc(s, count, &calls);
    });
    instantiate();
    host[0] = pinned[0] = 2;
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    VALUE(first(e));
    VALUE(host[1]);
    VALUE(calls);
  }

  void edges() {
    SHOW(cudaGraphCreate(&graph, 1));
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&copy, 0);
    cudaGraphAddEmptyNode(&a, graph, nullptr, 0);
    cudaGraphAddEmptyNode(&b, graph, &a, 1);
    cudaGraphAddEmptyNode(&c, copy, nullptr, 0);
    cudaGraphNode_t list[4] = {a, a, nullptr, a};
    cudaGraphNode_t made{};
    SHOW(cudaGraphAddEmptyNode(&made, graph, list, 2));
    SHOW(cudaGraphAddEmptyNode(&made, graph, list + 2, 1));
    SHOW(cudaGraphAddEmptyNode(&made, graph, nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(&made, graph, &c, 1));
    SHOW(cudaGraphAddEmptyNode(nullptr, graph, nullptr, 0));
    show_shape();
    SHOW(link(a, b));
    SHOW(link(a, a));
    SHOW(link(a, c));
    SHOW(unlink(b, a));
    SHOW(link(b, a));
    SHOW(instantiate());
    cudaGraphInstantiateParams params{};
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &params));
    VALUE(params.result_out);
    SHOW(unlink(b, a));
    SHOW(instantiate(1 << 10));
    SHOW(instantiate(cudaGraphInstantiateFlagUpload));
    SHOW(instantiate(cudaGraphInstantiateFlagUseNodePriority));
    n = 4;
    SHOW(cudaGraphGetNodes(graph, list, &n));
    VALUE(n);
    VALUE(list[0] == a && list[3] == nullptr);
    n = 1;
    SHOW(cudaGraphGetNodes(graph, list, &n));
    VALUE(n);
    n = 0;
    SHOW(cudaGraphGetNodes(graph, list, &n));
    VALUE(n);
    cudaGraphGetRootNodes(graph, nullptr, &n);
    VALUE(n);
    cudaGraphGetEdges(graph, nullptr, nullptr, PLAIN_EDGES & n);
    VALUE(n);
    cudaGraphNodeGetDependentNodes(a, nullptr, PLAIN_EDGES & n);
    VALUE(n);
    SHOW(cudaGraphNodeFindInClone(&made, a, copy));
    SHOW(cudaGraphClone(&copy, graph));
    SHOW(cudaGraphNodeFindInClone(&made, b, copy));
    VALUE(made == nodes(copy)[1]);
    SHOW(cudaGraphDestroyNode(a));
    show_shape();
  }

  void kernel_nodes() {
    cudaGraphCreate(&graph, 0);
    cudaKernelNodeParams params = adding();
    params.blockDim = 2048;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    (params = adding()).gridDim = 0;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    (params = adding()).sharedMemBytes = 1 << 16;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    (params = adding()).func = nullptr;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    (params = adding()).kernelParams = nullptr;
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    params = adding();
    SHOW(cudaGraphAddKernelNode(&a, graph, nullptr, 0, &params));
    amount = 10;
    cudaKernelNodeParams found{};
    SHOW(cudaGraphKernelNodeGetParams(a, &found));
    VALUE(found.func == params.func);
    VALUE(*static_cast<int*>(found.kernelParams[1]));
    instantiate();
    SHOW(cudaGraphKernelNodeSetParams(a, &params));
    cudaGraphLaunch(exec, s);
    amount = 100;
    SHOW(cudaGraphExecKernelNodeSetParams(exec, a, &params));
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    params.func = reinterpret_cast<void*>(twice);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, a, &params));
    unsigned enabled = 7;
    SHOW(cudaGraphNodeSetEnabled(exec, a, 0));
    cudaGraphNodeGetEnabled(exec, a, &enabled);
    VALUE(enabled);
    cudaGraphLaunch(exec, s);
    cudaGraphNodeSetEnabled(exec, a, 1);
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    cudaGraphAddKernelNode(&b, graph, &a, 1, &params);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, b, &params));
    cudaGraphAddEmptyNode(&c, graph, nullptr, 0);
    instantiate();
    SHOW(cudaGraphKernelNodeGetParams(c, &found));
    SHOW(cudaGraphKernelNodeSetParams(c, &params));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, c, &params));
    SHOW(cudaGraphNodeSetEnabled(exec, c, 0));
    cudaKernelNodeAttrValue value{};
    value.priority = -1;
    SHOW(cudaGraphKernelNodeSetAttribute(a, cudaLaunchAttributePriority, &value));
    SHOW(cudaGraphKernelNodeGetAttribute(b, cudaLaunchAttributePriority, &value));
    VALUE(value.priority);
    SHOW(cudaGraphKernelNodeGetAttribute(a, cudaLaunchAttributePriority, &value));
    VALUE(value.priority);
    SHOW(cudaGraphKernelNodeCopyAttributes(b, a));
    cudaGraphKernelNodeGetAttribute(b, cudaLaunchAttributePriority, &value);
    VALUE(value.priority);
    cudaGraphDestroy(graph);
    SHOW(cudaGraphLaunch(exec, s));
    VALUE(first(d));
  }

  void copy_nodes() {
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams fill{d, 0, 0x01020304, 4, 2, 1};
    SHOW(cudaGraphAddMemsetNode(&a, graph, nullptr, 0, &fill));
    for (const cudaMemsetParams bad : {cudaMemsetParams{d, 0, 0, 3, 2, 1},
                                       {d, 0, 0, 4, 65, 1},
                                       {d, 0, 0, 4, 0, 1},
                                       {d, 0, 0, 4, 2, 0},
                                       {d, 4, 0, 4, 2, 2},
                                       {host, 0, 0, 4, 2, 1},
                                       {e, 0, 256, 1, 2, 1},
                                       {reinterpret_cast<char*>(e) + 1, 0, 0, 4, 2, 1}}) {
      cudaGraphCreate(&copy, 0);
      SHOW(cudaGraphAddMemsetNode(&c, copy, nullptr, 0, &bad));
    }
    SHOW(cudaGraphAddMemcpyNode1D(&c, copy, nullptr, 0, e, d, 4096, across));
    SHOW(cudaGraphAddMemcpyNode1D(&c, copy, nullptr, 0, e, d, 0, across));
    SHOW(cudaGraphAddMemcpyNode1D(&c, copy, nullptr, 0, host, d, 4, up));
    SHOW(cudaGraphAddMemcpyNode1D(&c, copy, nullptr, 0, nullptr, d, 4, across));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&c, copy, nullptr, 0, variable, d, 32, 0, across));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&b, graph, &a, 1, variable, d, 8, 4, across));
    SHOW(cudaGraphAddMemcpyNodeFromSymbol(&c, graph, &b, 1, pinned, variable, 4, 8, down));
    cudaMemcpy3DParms found{};
    SHOW(cudaGraphMemcpyNodeGetParams(c, &found));
    VALUE(found.extent.width * 100 + found.extent.height * 10 + found.extent.depth);
    VALUE(found.kind);
    VALUE(found.dstPtr.ptr == pinned);
    instantiate();
    cudaGraphLaunch(exec, s);
    VALUE(first(pinned));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, c, pinned + 1, d, 8, down));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, c, pinned, d, 0, down));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, c, e, d, 4, across));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, c, host, d, 4, down));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, c, pinned, d, 4, cudaMemcpyDefault));
    fill = {e, 0, 7, 2, 4, 1};
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, a, &fill));
    cudaGraphLaunch(exec, s);
    VALUE(first(e));
    fill = {e, 16, 7, 4, 2, 2};
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, a, &fill));
    graph = captured([&] { cudaMemsetAsync(d, 0x105, 16, s); });
    cudaGraphMemsetNodeGetParams(nodes(graph)[0], &fill);
    VALUE(fill.value);
    VALUE(fill.elementSize);
    VALUE(fill.width);
  }

  void other_nodes() {
    copy = captured([&] { launch(s, 5); });
    cudaGraphCreate(&graph, 0);
    cudaHostNodeParams params{nullptr, &calls};
    SHOW(cudaGraphAddHostNode(&a, graph, nullptr, 0, &params));
    params.fn = count;
    SHOW(cudaGraphAddEventRecordNode(&a, graph, nullptr, 0, event));
    SHOW(cudaGraphAddChildGraphNode(&b, graph, &a, 1, copy));
    SHOW(cudaGraphAddHostNode(&c, graph, &b, 1, &params));
    SHOW(cudaGraphAddEventRecordNode(&c, graph, &c, 1, second));
    cudaGraph_t child{};
    SHOW(cudaGraphChildGraphNodeGetGraph(b, &child));
    VALUE(child == copy);
    SHOW(cudaGraphDestroy(child));
    instantiate();
    SHOW(cudaEventElapsedTime(&ms, event, second));
    cudaGraphLaunch(exec, s);
    SHOW(cudaEventSynchronize(second));
    VALUE(calls);
    SHOW(cudaEventElapsedTime(&ms, event, second));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, b, captured([&] { launch(s, 50); })));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, b, captured([] {})));
    SHOW(cudaGraphExecEventRecordNodeSetEvent(exec, c, done));
    SHOW(cudaGraphExecEventWaitNodeSetEvent(exec, c, done));
    amount = 500;
    const cudaKernelNodeParams inner = adding();
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, nodes(child)[0], &inner));
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    cudaEventDestroy(done);
    SHOW(cudaGraphLaunch(exec, s));
  }

  void update(const char* change, const std::function<void()>& before,
              const std::function<void()>& after) {
    graph = captured(before);
    instantiate();
    cudaGraphExecUpdateResultInfo info{};
    const cudaError_t answer = cudaGraphExecUpdate(exec, captured(after), &info);
    cudaMemset(d, 0, 4);
    cudaGraphLaunch(exec, s);
    std::printf("  %s: %s, result %d, node %d, gives %d\n", change, cudaGetErrorName(answer),
                info.result, info.errorNode != nullptr, first(d));
  }

  void updates() {
    const auto one = [&] { launch(s); };
    const auto two = [&] { launch(s), launch(s); };
    const auto forked = [&] {
      fork_to(other);
      launch(s);
      nothing<<<1, 1, 0, other>>>();
      join(other);
    };
    const auto copying = [&](void* to, size_t bytes) {
      return [this, to, bytes] { cudaMemcpyAsync(to, d, bytes, cudaMemcpyDefault, s); };
    };
    const auto filling = [&](size_t width, size_t height) {
      return [this, width, height] { cudaMemset2DAsync(d, 64, 1, width, height, s); };
    };
    update("argument", one, [&] { launch(s, 2); });
    update("shape", one, [&] { add<<<1, 32, 0, s>>>(d, 3); });
    update("kernel", one, [&] { twice<<<1, 1, 0, s>>>(d); });
    update("more nodes", one, two);
    update("fewer nodes", two, one);
    update("edges", two, forked);
    update("type", one, filling(4, 1));
    update("copy's size", copying(e, 4), copying(e, 8));
    update("copy's memory", copying(e, 4), copying(pinned, 4));
    update("copy's host memory", copying(host, 4), copying(pinned, 4));
    update("copy's direction", copying(e, 4), [&] { cudaMemcpyAsync(pinned, d, 4, down, s); });
    const auto rows = [&](size_t width, size_t height) {
      return [this, width, height] { cudaMemcpy2DAsync(e, 64, d, 64, width, height, across, s); };
    };
    update("copy's rows", rows(4, 2), rows(4, 3));
    update("copy's row", rows(4, 1), rows(4, 3));
    const auto filled_aside = [&](bool fill_first) {
      return [=, this] {
        fork_to(other);
        if (fill_first) cudaMemsetAsync(e, 0, 4, other);
        launch(s);
        if (!fill_first) cudaMemsetAsync(e, 0, 4, other);
        join(other);
        launch(s);
      };
    };
    update("order of nodes", filled_aside(true), filled_aside(false));
    update("fill's width", filling(4, 1), filling(8, 1));
    update("fill's height", filling(4, 1), filling(4, 2));
    update("rows' width", filling(4, 2), filling(8, 2));
    const auto allocated = [&] {
      cudaMallocAsync(&p, 4, s);
      launch(s);
      cudaFreeAsync(p, s);
    };
    update("allocation", allocated, allocated);
  }

  static unsigned long long graph_bytes(cudaGraphMemAttributeType which) {
    unsigned long long bytes = 1;
    cudaDeviceGetGraphMemAttribute(0, which, &bytes);
    return bytes;
  }

  void memory_nodes() {
    cudaGraphCreate(&graph, 0);
    cudaMemAllocNodeParams params = allocating(0);
    cudaGraphCreate(&copy, 0);
    SHOW(cudaGraphAddMemAllocNode(&a, copy, nullptr, 0, &params));
    SHOW(cudaGraphAddMemFreeNode(&a, copy, nullptr, 0, d));
    params = allocating(1024);
    SHOW(cudaGraphAddMemAllocNode(&a, graph, nullptr, 0, &params));
    SHOW(cudaGraphAddMemFreeNode(&b, graph, nullptr, 0, params.dptr));
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemAllocNode(&a, graph, nullptr, 0, &params);
    SHOW(cudaGraphAddMemFreeNode(&b, graph, &a, 1, params.dptr));
    SHOW(cudaGraphAddMemFreeNode(&c, graph, &b, 1, params.dptr));
    SHOW(cudaGraphAddMemFreeNode(&c, copy, nullptr, 0, params.dptr));
    SHOW(cudaGraphAddChildGraphNode(&c, copy, nullptr, 0, graph));
    SHOW(cudaGraphClone(&copy, graph));
    SHOW(cudaGraphDestroyNode(b));
    SHOW(unlink(a, b));
    SHOW(instantiate());
    cudaGraphExec_t again{};
    SHOW(cudaGraphInstantiateWithFlags(&again, graph, 0));
    VALUE(graph_bytes(cudaGraphMemAttrReservedMemCurrent));
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaGraphLaunch(exec, s));
    cudaDeviceSynchronize();
    VALUE(graph_bytes(cudaGraphMemAttrReservedMemCurrent));
    VALUE(graph_bytes(cudaGraphMemAttrUsedMemCurrent));
    SHOW(cudaFree(params.dptr));
    SHOW(cudaDeviceGraphMemTrim(0));
    VALUE(graph_bytes(cudaGraphMemAttrReservedMemCurrent));
    VALUE(graph_bytes(cudaGraphMemAttrUsedMemCurrent));
    VALUE(graph_bytes(cudaGraphMemAttrReservedMemHigh));
    VALUE(graph_bytes(cudaGraphMemAttrUsedMemHigh));
    cudaGraphExecDestroy(exec);
    SHOW(instantiate());
  }

  void memory_that_outlives() {
    graph = captured([&] {
      cudaMallocAsync(&p, 4, s);
      cudaMemsetAsync(p, 0, 4, s);
      add<<<1, 1, 0, s>>>(p, 3);
    });
    show_shape();
    instantiate();
    SHOW(cudaMemcpy(host, p, 4, down));
    SHOW(cudaFree(p));
    SHOW(cudaGraphLaunch(exec, s));
    VALUE(first(p));
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaFreeAsync(p, s));
    SHOW(cudaGraphLaunch(exec, s));
    cudaDeviceSynchronize();
    SHOW(cudaFree(p));
    SHOW(cudaFree(p));
    cudaGraphExec_t freeing{};
    cudaGraphInstantiateWithFlags(&freeing, captured([&] { SHOW(cudaFreeAsync(p, s)); }), 0);
    SHOW(cudaGraphLaunch(freeing, s));
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaGraphLaunch(freeing, s));
    SHOW(cudaGraphLaunch(freeing, s));
    cudaGraphExecDestroy(exec);
    SHOW(instantiate(cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(exec, s));
    SHOW(cudaGraphLaunch(exec, s));
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
    VALUE(first(p));
    SHOW(cudaFree(p));
  }

  void user_objects() {
    const auto destroyed = [&] {
      cudaDeviceSynchronize();
      usleep(50'000);
      return calls;
    };
    cudaUserObject_t object{};
    SHOW(cudaUserObjectCreate(&object, &calls, count, 1, 0));
    SHOW(cudaUserObjectCreate(&object, &calls, count, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, &calls, count, 2, cudaUserObjectNoDestructorSync));
    graph = captured([&] { launch(s); });
    SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaUserObjectRelease(object, 1));
    instantiate();
    cudaGraphDestroy(graph);
    VALUE(destroyed());
    cudaGraphExecDestroy(exec);
    VALUE(destroyed());
  }

  void newer_calls() {
#if CUDART_VERSION >= 13000
    cudaGraphCreate(&graph, 0);
    cudaGraphNodeParams params{};
    params.type = cudaGraphNodeTypeMemset;
    params.memset = {d, 0, 6, 4, 1, 1};
    SHOW(cudaGraphAddNode(&a, graph, nullptr, nullptr, 0, &params));
    SHOW(cudaStreamBeginCaptureToGraph(s, graph, &a, nullptr, 1, global));
    launch(s);
    SHOW(cudaStreamEndCapture(s, &copy));
    VALUE(copy == graph);
    show_shape();
    instantiate();
    params.memset.value = 20;
    SHOW(cudaGraphExecNodeSetParams(exec, a, &params));
    SHOW(cudaGraphNodeSetParams(nodes(graph)[1], &params));
    cudaGraphLaunch(exec, s);
    VALUE(first(d));
    DURING(cudaStreamGetDevice(s, &calls));
#endif
  }

  void pools() {
    cudaMemPool_t pool{};
    cudaMemPool_t usual{};
    const auto attribute = [&](cudaMemPoolAttr which) {
      unsigned long long value = 0;
      cudaMemPoolGetAttribute(pool, which, &value);
      return value;
    };
    cudaDeviceGetDefaultMemPool(&usual, 0);
    SHOW(cudaMemPoolDestroy(usual));
    cudaMemPoolProps props{};
    SHOW(cudaMemPoolCreate(&pool, &props));
    props = allocating(0).poolProps;
    SHOW(cudaMemPoolCreate(&pool, &props));
    VALUE(attribute(cudaMemPoolReuseAllowOpportunistic));
    SHOW(cudaMallocFromPoolAsync(&p, 1000, pool, s));
    VALUE(attribute(cudaMemPoolAttrUsedMemCurrent));
    VALUE(attribute(cudaMemPoolAttrReservedMemCurrent));
    cudaFreeAsync(p, s);
    VALUE(attribute(cudaMemPoolAttrUsedMemCurrent));
    VALUE(attribute(cudaMemPoolAttrReservedMemCurrent));
    cudaStreamSynchronize(s);
    VALUE(attribute(cudaMemPoolAttrReservedMemCurrent));
    VALUE(attribute(cudaMemPoolAttrUsedMemHigh));
    unsigned long long value = ~0ULL;
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value);
    SHOW(cudaDeviceSetMemPool(0, pool));
    cudaMallocAsync(&p, 40 << 20, s);
    cudaFreeAsync(p, s);
    cudaStreamSynchronize(s);
    VALUE(attribute(cudaMemPoolAttrReservedMemCurrent));
    cudaMemPoolTrimTo(pool, 0);
    VALUE(attribute(cudaMemPoolAttrReservedMemCurrent));
    cudaMemAccessFlags access{};
    SHOW(cudaMemPoolGetAccess(&access, pool, &props.location));
    VALUE(access);
    const cudaMemAccessDesc none{props.location, cudaMemAccessFlagsProtNone};
    SHOW(cudaMemPoolSetAccess(pool, &none, 1));
    SHOW(cudaMemPoolDestroy(pool));
    cudaDeviceGetMemPool(&pool, 0);
    VALUE(pool == usual);
  }

  void one_card() {
    cudaDeviceProp card{};
    cudaGetDeviceProperties(&card, 0);
    VALUE(card.persistingL2CacheMaxSize * 8LL / card.l2CacheSize);
    VALUE(card.accessPolicyMaxWindowSize);
    VALUE(card.clusterLaunch);
    VALUE(card.computePreemptionSupported);
    VALUE(card.canUseHostPointerForRegisteredMem);
    SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, card.persistingL2CacheMaxSize));
    SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, card.l2CacheSize));
    cudaStreamAttrValue value{};
    constexpr auto window = cudaStreamAttributeAccessPolicyWindow;
    value.accessPolicyWindow = {d, 256, 0.5F, cudaAccessPropertyPersisting,
                                cudaAccessPropertyStreaming};
    SHOW(cudaStreamSetAttribute(s, window, &value));
    SHOW(cudaStreamSetAttribute(nullptr, window, &value));
    SHOW(cudaStreamCopyAttributes(other, s));
    SHOW(cudaStreamGetAttribute(other, window, &value));
    VALUE(value.accessPolicyWindow.num_bytes);
    value.accessPolicyWindow.hitRatio = 2;
    SHOW(cudaStreamSetAttribute(s, window, &value));
    value.accessPolicyWindow = {d, size_t{1} << 30, 1, cudaAccessPropertyPersisting,
                                cudaAccessPropertyStreaming};
    SHOW(cudaStreamSetAttribute(s, window, &value));
    value.accessPolicyWindow = {d, 256, 1, cudaAccessPropertyPersisting,
                                cudaAccessPropertyPersisting};
    SHOW(cudaStreamSetAttribute(s, window, &value));
    SHOW(cudaStreamSetAttribute(s, cudaLaunchAttributeCooperative, &value));
    SHOW(cudaCtxResetPersistingL2Cache());
    SHOW(cudaDeviceCanAccessPeer(&calls, 0, 0));
    VALUE(calls);
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(1, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceGetP2PAttribute(&calls, cudaDevP2PAttrAccessSupported, 0, 0));
    SHOW(cudaMemcpyPeer(d, 0, e, 0, 4));
    SHOW(cudaMemcpyPeer(d, 0, e, 1, 4));
    SHOW(cudaMemcpyPeer(d, 0, host, 0, 4));
    SHOW(cudaMemcpyPeer(d, 0, pinned, 0, 4));
    during_capture("a peer copy", [&] { return cudaMemcpyPeerAsync(d, 0, e, 0, 4, s); });
    unsigned flags = 0;
    SHOW(cudaHostGetFlags(&flags, pinned));
    VALUE(flags);
    SHOW(cudaHostGetFlags(&flags, host));
    host[0] = 4;
    cudaHostRegister(host, sizeof host, cudaHostRegisterMapped);
    SHOW(cudaHostGetDevicePointer(&p, host, 0));
    VALUE(p == host);
    add<<<1, 1>>>(p, 1);
    cudaDeviceSynchronize();
    VALUE(host[0]);
    SHOW(cudaMemset(host, 0, 4));
    cudaDeviceSynchronize();
    VALUE(host[0]);
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host + 1));
    SHOW(cudaHostUnregister(host));
  }
};

int main(int /*count*/, char** words) {
  return run_cases({CASE(capture),
                    CASE(memory_during_capture),
                    CASE(waits_during_capture),
                    CASE(others_during_capture),
                    CASE(broken_capture),
                    CASE(forks),
                    CASE(two_captures),
                    CASE(exchanged_mode),
                    CASE(destroyed_in_capture),
                    CASE(edited_capture),
                    CASE(what_a_capture_keeps),
                    CASE(edges),
                    CASE(kernel_nodes),
                    CASE(copy_nodes),
                    CASE(other_nodes),
                    CASE(updates),
                    CASE(memory_nodes),
                    CASE(memory_that_outlives),
                    CASE(user_objects),
                    CASE(newer_calls),
                    CASE(pools),
                    CASE(one_card)},
                   words[1]);
}
