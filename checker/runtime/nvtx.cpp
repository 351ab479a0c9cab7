// NVTX loads this library as its "injection", and hands it each range.
#include "runtime/nvtx.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cwchar>
#include <filesystem>
#include <map>
#include <set>
#include <thread>

#include "runtime/host_stack.hpp"
#include "runtime/process.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

struct OpenRange {
  std::string name;
  double start_us;
  bool is_own;  // Thrust and CUB mark ranges too.
  sim::HostStack opened_at;
};

struct Ranges {
  std::set<std::string> texts;  // A registered string or a domain is the address of its text.
  std::map<nvtxRangeId_t, OpenRange> open;
  std::map<std::pair<std::thread::id, nvtxDomainHandle_t>, std::vector<nvtxRangeId_t>> stacks;
  nvtxRangeId_t last = 0;
};

Ranges all_ranges;

template <class Action>
auto with_ranges(Action action) {
  const std::lock_guard lock(Process::get().mutex);
  return action(all_ranges);
}

template <class Handle>
Handle keep(const char* text) {
  return with_ranges([&](Ranges& ranges) {
    return reinterpret_cast<Handle>(
        const_cast<char*>(ranges.texts.insert(text ? text : "").first->c_str()));
  });
}

// NVTX's wide names are UTF-32 here.
const char* narrow(const wchar_t* wide) {
  if (!wide) return nullptr;
  const std::u32string text(wide, wide + std::wcslen(wide));
  try {
    return keep<const char*>(std::filesystem::path(text).c_str());
  } catch (const std::filesystem::filesystem_error&) {
    return nullptr;
  }
}

const char* text_of(const nvtxEventAttributes_t* event) {
  switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return reinterpret_cast<const char*>(event->message.registered);
    case NVTX_MESSAGE_TYPE_ASCII: return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE: return narrow(event->message.unicode);
    default: return nullptr;
  }
}

void report_range(const OpenRange& range, bool closed) {
  if (range.is_own)
    report(protocol::Range{.name = range.name,
                           .start_us = range.start_us,
                           .end_us = Process::get().device().queue.now(),
                           .closed = closed,
                           .site = {.addresses = range.opened_at}});
}

nvtxRangeId_t start(nvtxDomainHandle_t domain, const char* name) {
  const bool is_own = !domain || std::string_view(reinterpret_cast<const char*>(domain)) != "CCCL";
  return with_ranges([&](Ranges& ranges) {
    ranges.open[++ranges.last] = {name ? name : "", Process::get().device().queue.now(), is_own,
                                  is_own ? host_stack() : sim::HostStack{}};
    return ranges.last;
  });
}

void end_range(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  with_ranges([&](Ranges& ranges) {
    if (const auto range = ranges.open.extract(id)) report_range(range.mapped(), true);
  });
}

int push(nvtxDomainHandle_t domain, const char* name) {
  return with_ranges([&](Ranges& ranges) {
    auto& stack = ranges.stacks[{std::this_thread::get_id(), domain}];
    stack.push_back(start(domain, name));
    return int(stack.size()) - 1;
  });
}

int pop(nvtxDomainHandle_t domain) {
  return with_ranges([&](Ranges& ranges) {
    auto& stack = ranges.stacks[{std::this_thread::get_id(), domain}];
    if (stack.empty()) return -1;
    end_range(domain, stack.back());
    stack.pop_back();
    return int(stack.size());
  });
}

}  // namespace

void close_open_ranges() {
  with_ranges([](Ranges& ranges) {
    for (const auto& [id, range] : ranges.open) report_range(range, false);
    ranges.open.clear();
    ranges.stacks.clear();
  });
}

}  // namespace lab::runtime

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  using namespace lab::runtime;
  using Domain = nvtxDomainHandle_t;
  using Event = const nvtxEventAttributes_t*;
  const auto set =
      [callbacks = static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS))](
          NvtxCallbackModule module, unsigned id, auto function) {
        NvtxFunctionTable table = nullptr;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(module, &table, &size) && id < size)
          *table[id] = reinterpret_cast<NvtxFunctionPointer>(+function);
      };
  const auto core = NVTX_CB_MODULE_CORE;
  set(core, NVTX_CBID_CORE_RangePushA, [](const char* name) { return push(nullptr, name); });
  set(core, NVTX_CBID_CORE_RangePushW,
      [](const wchar_t* name) { return push(nullptr, narrow(name)); });
  set(core, NVTX_CBID_CORE_RangePushEx, [](Event event) { return push(nullptr, text_of(event)); });
  set(core, NVTX_CBID_CORE_RangePop, [] { return pop(nullptr); });
  set(core, NVTX_CBID_CORE_RangeStartA, [](const char* name) { return start(nullptr, name); });
  set(core, NVTX_CBID_CORE_RangeStartW,
      [](const wchar_t* name) { return start(nullptr, narrow(name)); });
  set(core, NVTX_CBID_CORE_RangeStartEx,
      [](Event event) { return start(nullptr, text_of(event)); });
  set(core, NVTX_CBID_CORE_RangeEnd, [](nvtxRangeId_t id) { end_range(nullptr, id); });
  const auto domains = NVTX_CB_MODULE_CORE2;
  set(domains, NVTX_CBID_CORE2_DomainCreateA, keep<Domain>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringA,
      [](Domain, const char* text) { return keep<nvtxStringHandle_t>(text); });
  set(domains, NVTX_CBID_CORE2_DomainCreateW,
      [](const wchar_t* name) { return keep<Domain>(narrow(name)); });
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringW,
      [](Domain, const wchar_t* text) { return keep<nvtxStringHandle_t>(narrow(text)); });
  set(domains, NVTX_CBID_CORE2_DomainRangePushEx,
      [](Domain domain, Event event) { return push(domain, text_of(event)); });
  set(domains, NVTX_CBID_CORE2_DomainRangePop, pop);
  set(domains, NVTX_CBID_CORE2_DomainRangeStartEx,
      [](Domain domain, Event event) { return start(domain, text_of(event)); });
  set(domains, NVTX_CBID_CORE2_DomainRangeEnd, end_range);
  return 1;
}

#else

// A toolkit without NVTX compiles no program that has ranges.
void lab::runtime::close_open_ranges() {}

#endif
