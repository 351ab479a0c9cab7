// Instantiating, updating and launching graphs, and the memory that they take.
#include "runtime/graphs/capture.hpp"
#include "runtime/graphs/executable.hpp"
#include "runtime/graphs/update.hpp"
#include "runtime/reporter.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {
namespace {

bool has_cycle(const Graph& graph) {
  return graph.in_order().size() != graph.nodes.size() ||
         std::ranges::any_of(graph.nodes, [](const auto& node) {
           const auto* child = std::get_if<ChildNode>(&node->task);
           return child && has_cycle(*child->graph);
         });
}

Graph& finished_graph(cudaGraph_t handle) {
  Graph& graph = graph_of(handle);
  if (graph.is_being_captured)
    throw Refusal{cudaErrorStreamCaptureUnsupported, Id::graph_in_capture};
  if (has_cycle(graph)) throw Refusal{cudaErrorInvalidValue, Id::graph_cycle};
  return graph;
}

Executable& instantiate(cudaGraph_t handle, unsigned long long flags) try {
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    report_unsupported("graphs that a kernel launches");
  check_flags(
      flags, cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority,
      "0, cudaGraphInstantiateFlagAutoFreeOnLaunch or cudaGraphInstantiateFlagUseNodePriority");
  Graph& graph = finished_graph(handle);
  check_safe_in_captures();
  if (graph.executables != 0) graph.check_no_memory_nodes("have two executable graphs at once");
  return Executable::hold(std::make_shared<Executable>(graph, flags));
} catch (const Refusal&) {
  forgive_missing_graphs();
  throw;
}

cudaError_t instantiating(const char* name, cudaGraphExec_t* made, cudaGraph_t graph,
                          unsigned long long flags) {
  return api(name, [&](Device&) {
    cudaGraphExec_t& handle = result(made);
    handle = instantiate(graph, flags).handle;
  });
}

// A graph is counted as using all that is reserved, until that is trimmed.
std::uint64_t& graph_figure(Device& device, int ordinal, cudaGraphMemAttributeType attribute) {
  check_device(ordinal);
  check_enum(attribute, cudaGraphMemAttrUsedMemCurrent, cudaGraphMemAttrReservedMemHigh,
             "cudaGraphMemAttributeType");
  Usage& usage = device.process.device(ordinal).graph_memory;
  const bool is_high =
      attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
  return is_high ? usage.most_reserved : usage.reserved;
}

}  // namespace
}  // namespace lab::runtime

using namespace lab;
using namespace lab::runtime;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t graph,
                                 unsigned long long flags) {
  return instantiating(__func__, made, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t graph,
                                          unsigned long long flags) {
  return instantiating(__func__, made, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* made, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* given) {
  return api(__func__, [&](Device&) {
    cudaGraphExec_t& handle = result(made);
    cudaGraphInstantiateParams& parameters = result(given);
    parameters.errNode_out = nullptr;
    parameters.result_out = has_cycle(graph_of(graph)) ? cudaGraphInstantiateInvalidStructure
                                                       : cudaGraphInstantiateError;
    const Executable& executable =
        instantiate(graph, parameters.flags & ~std::uint64_t{cudaGraphInstantiateFlagUpload});
    if (parameters.flags & cudaGraphInstantiateFlagUpload) executable.upload();
    handle = executable.handle;
    parameters.result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return api(__func__, [&](Device&) { result(flags) = executable_of(executable).flags; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return api(__func__, [&](Device&) {
    Executable& executable = executable_of(handle);
    check_safe_in_captures();
    executable.destroy();
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(__func__, [&](Device& device) {
    check_not_captured(stream_of(device, stream), "Upload the graph outside the capture.");
    executable_of(executable).upload();
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return api(__func__, [&](Device& device) {
    Stream& stream = stream_of(device, handle);
    check_not_captured(stream,
                       "End the capture first. To nest graphs, use cudaGraphAddChildGraphNode.");
    device.queue.advance(timing::graph_launch_call_us - timing::call_us);
    executable_of(executable).launch(device, stream);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t from,
                                cudaGraphExecUpdateResultInfo* info) {
  return api(__func__, [&](Device&) {
    result(info) = {cudaGraphExecUpdateError, nullptr, nullptr};
    Executable& executable = executable_of(handle);
    Graph& wanted = finished_graph(from);
    wanted.edited_at.reset();
    executable.failed_update.reset();
    const std::optional<Mismatch> mismatch = update_graph(*executable.graph, wanted);
    info->result = mismatch ? mismatch->result : cudaGraphExecUpdateSuccess;
    if (!mismatch) return;
    if (mismatch->node) info->errorNode = mismatch->node->handle;
    executable.failed_update = {.id = Id::graph_update_ignored,
                                .arguments = {{"why", mismatch->why}},
                                .sites = {calling_site()}};
    throw ErrorCode{cudaErrorGraphExecUpdateFailure};
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return api(__func__, [&](Device& device) {
    result(static_cast<std::uint64_t*>(value)) = graph_figure(device, ordinal, attribute);
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return api(__func__, [&](Device& device) {
    std::uint64_t& figure = graph_figure(device, ordinal, attribute);
    const Usage& usage = device.process.device(ordinal).graph_memory;
    if (&figure == &usage.reserved) throw Refusal{cudaErrorInvalidValue, Id::read_only_attribute};
    require(result(static_cast<std::uint64_t*>(value)) == 0,
            "a highest value can only be set to 0");
    figure = usage.reserved;
  });
}

cudaError_t cudaDeviceGraphMemTrim(int ordinal) {
  return api(__func__, [&](Device& device) {
    check_device(ordinal);
    device.process.device(ordinal).graph_memory.trim(0);
  });
}
