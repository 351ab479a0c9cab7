// The limits that a program may set on its device.
#include "protocol/card.hpp"
#include "runtime/capability.hpp"
#include "runtime/graphs/capture.hpp"
#include "simulator/instructions/decoder.hpp"

namespace lab::runtime {
namespace {

std::size_t& limit_of(Device& device, cudaLimit limit) {
  namespace card = protocol::card;
  const auto kept = [&](std::size_t usual) -> std::size_t& {
    return device.settings.limits.try_emplace(limit, usual).first->second;
  };
  switch (limit) {
    case cudaLimitStackSize: return device.settings.stack_limit;
    case cudaLimitMallocHeapSize: return device.settings.heap_limit;
    case cudaLimitPrintfFifoSize: return kept(card::usual_printf_bytes);
    case cudaLimitDevRuntimePendingLaunchCount: return kept(card::usual_pending_launches);
    case cudaLimitMaxL2FetchGranularity: return kept(card::usual_l2_fetch_bytes);
    case cudaLimitPersistingL2CacheSize:
      return kept(std::min(card::usual_persisting_l2_bytes, capability().persisting_l2_bytes));
    case cudaLimitDevRuntimeSyncDepth: throw Refusal{cudaErrorUnsupportedLimit, Id::obsolete_limit};
    default:
      throw Refusal{cudaErrorInvalidValue,
                    Id::unknown_value,
                    {{"value", std::to_string(limit)}, {"type", "cudaLimit"}}};
  }
}

// The driver sets aside the heap, or printf's buffer, for the first kernel that needs it.
void check_not_called(const Device& device, const char* function) {
  for (const sim::Program* program : device.settings.launched)
    if (std::ranges::count(program->ops, sim::system_call(function), &sim::Op::run) != 0)
      throw Refusal{cudaErrorInvalidValue,
                    Id::limit_in_use,
                    {{"kernel", program->name},
                     {"function", function == std::string_view("vprintf") ? "printf" : function}}};
}

void check_limit(const Device& device, cudaLimit limit, std::size_t value) {
  namespace card = protocol::card;
  const auto bytes = std::int64_t(std::min<std::size_t>(value, INT64_MAX));
  if (limit == cudaLimitStackSize && value > card::largest_stack_bytes)
    throw Refusal{cudaErrorInvalidValue,
                  Id::stack_too_large,
                  {{"kilobytes", std::to_string(card::largest_stack_bytes >> 10)}}};
  if (limit == cudaLimitMallocHeapSize) check_not_called(device, "malloc");
  if (limit == cudaLimitPrintfFifoSize) check_not_called(device, "vprintf");
  if (limit == cudaLimitMaxL2FetchGranularity)
    check_range(bytes, 0, card::line_bytes, "the number of bytes");
  if (limit == cudaLimitPersistingL2CacheSize)
    check_range(bytes, 0, std::int64_t(capability().persisting_l2_bytes), "the number of bytes");
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&](Device& device) {
    check_safe_in_captures();
    check_limit(device, limit, value);
    limit_of(device, limit) = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&](Device& device) { result(value) = limit_of(device, limit); });
}
