#include "runtime/graphs/host_lifetime.hpp"

#include <unwind.h>

#include "runtime/host_heap.hpp"

namespace lab::runtime {
namespace {

std::optional<std::uintptr_t> heap_block_holding(const void* address) {
  HeapBlock block;
  if (!labFindHeapBlock(address, &block)) return std::nullopt;
  return block.start;
}

}  // namespace

HostLifetime::HostLifetime(const void* address)
    : address_(address), heap_block_(heap_block_holding(address)) {
  if (!heap_block_) activation_ = activation_holding(address_);
}

std::optional<HostLifetime::Activation> HostLifetime::activation_holding(const void* address) {
  struct Search {
    std::uintptr_t address;
    std::optional<Activation> found = {};
  } search{reinterpret_cast<std::uintptr_t>(address)};
  if (search.address < reinterpret_cast<std::uintptr_t>(&search)) return std::nullopt;
  _Unwind_Backtrace(
      [](_Unwind_Context* caller, void* state) {
        auto& [wanted, found] = *static_cast<Search*>(state);
        if (_Unwind_GetCFA(caller) <= wanted) return _URC_NO_REASON;
        found = {_Unwind_GetCFA(caller), _Unwind_GetIP(caller)};
        return _URC_END_OF_STACK;
      },
      &search);
  return search.found;
}

const char* HostLifetime::what_ended() const {
  if (heap_block_ && heap_block_ != heap_block_holding(address_))
    return "host memory that has been freed since";
  if (activation_ && thread_ == std::this_thread::get_id() &&
      activation_ != activation_holding(address_))
    return "a local variable of a function that has returned";
  return nullptr;
}

}  // namespace lab::runtime
