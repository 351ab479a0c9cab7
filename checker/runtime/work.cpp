#include "runtime/work.hpp"

#include "runtime/placement.hpp"

#include <algorithm>

#include "runtime/host_stack.hpp"

namespace lab::runtime {
namespace {

struct OperationName {
  std::string operator()(const Marker&) const { return "an event"; }
  std::string operator()(const sim::Launch& launch) const {
    return "the kernel " + launch.program->name;
  }
  std::string operator()(const Copy&) const { return "a copy"; }
  std::string operator()(const Fill&) const { return "a memset"; }
  std::string operator()(const HostFunction&) const { return "a host function"; }
  std::string operator()(const StreamCallback&) const { return "a callback"; }
  std::string operator()(const Allocate&) const { return "a cudaMallocAsync"; }
  std::string operator()(const Free&) const { return "a cudaFreeAsync"; }
};

}  // namespace

void merge(Progress& into, const Progress& other) {
  into.resize(std::max(into.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) into[i] = std::max(into[i], other[i]);
}

bool covers(const Progress& progress, const Progress& other) {
  for (std::size_t i = 0; i < other.size(); ++i)
    if (other[i] > (i < progress.size() ? progress[i] : 0)) return false;
  return true;
}

void Copy::stage() {
  staged = std::make_shared<std::vector<std::byte>>(
      from.data, from.data + std::min(shape.extent(from.pitch), from.safe_bytes));
  from.data = staged->data();
}

bool Copy::is_between_cards() const {
  const int source = card_of(from.region);
  const int target = card_of(to.region);
  return source != target && std::min(source, target) != Placement::anywhere;
}

std::string Work::name() const {
  if (graph && !captured && is<Allocate>()) return "an allocation node";
  if (graph && !captured && is<Free>()) return "a free node";
  return std::visit(OperationName{}, operation);
}

protocol::Event::Engine Work::engine() const {
  using protocol::Event;
  if (const auto* copy = std::get_if<Copy>(&operation)) {
    if (copy->is_between_cards()) return Event::none;
    if (copy->to.on_device()) return copy->from.on_device() ? Event::compute : Event::upload;
    return copy->from.on_device() ? Event::download : Event::none;
  }
  return is<sim::Launch>() || is<Fill>() ? Event::compute : Event::none;
}

bool Work::pageable() const {
  const auto* copy = std::get_if<Copy>(&operation);
  return copy && (copy->to.pageable() || copy->from.pageable());
}

const void* Work::place() const { return place_of(queued_from); }

}  // namespace lab::runtime
