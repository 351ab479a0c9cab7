#include "runtime/copies.hpp"

#include "runtime/allocation.hpp"
#include "runtime/host_bounds.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

End locate(Device& device, const void* pointer, std::size_t pitch, Shape shape, const char* role,
           bool is_node) {
  if (!pointer) throw Refusal{cudaErrorInvalidValue, Id::null_end, {{"end", role}}};
  if (pitch < shape.width)
    throw Refusal{cudaErrorInvalidPitchValue, Id::pitch_below_width, {{"end", role}}};
  const auto address = reinterpret_cast<sim::Address>(pointer);
  Region* region = device.machine.memory.near(address);
  if (!region)
    return {nullptr, 0, static_cast<std::byte*>(const_cast<void*>(pointer)), pitch,
            device.process.is_registered(pointer)};
  if (region->freed) throw Refusal{cudaErrorInvalidValue, Id::freed_end, {{"end", role}}, region};
  if (!is_node && placement_of(*region).graph && !is_held(*region))
    throw Refusal{cudaErrorInvalidValue, Id::graph_memory_absent, {}, region};
  const std::size_t bytes = shape.extent(pitch);
  if (!region->holds(address, bytes))
    throw Refusal{cudaErrorInvalidValue,
                  Id::copy_does_not_fit,
                  {{"end", role},
                   {"bytes", std::to_string(bytes)},
                   {"offset", std::to_string(std::int64_t(address - region->base))},
                   {"size", std::to_string(region->size)}},
                  region};
  return {region, address - region->base, region->data + (address - region->base), pitch};
}

// The runtime trusts its own records over the direction that it is given, and objects only when
// told that ordinary host memory is on the device.
void check_direction(const End& to, const End& from, cudaMemcpyKind kind) {
  if (unsigned(kind) > cudaMemcpyDefault)
    throw Refusal{cudaErrorInvalidMemcpyDirection, Id::unknown_direction};
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool bad_destination = to_device && !to.region;
  if (bad_destination || (from_device && !from.region))
    throw Refusal{cudaErrorInvalidValue,
                  Id::wrong_direction,
                  {{"end", bad_destination ? "destination" : "source"}}};
}

// A card would go on past the end. Here the copy is cut short, so that one mistake is one finding.
void check_host_end(Device& device, End& end, Shape shape, const char* verb) {
  if (end.region) return;
  std::optional<HostOverrun> overrun = host_overrun(end.data, shape.extent(end.pitch));
  if (!overrun) return;
  end.safe_bytes = overrun->safe_bytes;
  protocol::Diagnostic& diagnostic = overrun->diagnostic;
  diagnostic.sites.insert(diagnostic.sites.begin(), calling_site());
  diagnostic.arguments.insert({{"verb", verb},
                               {"rows", std::to_string(shape.height)},
                               {"width", std::to_string(shape.width)},
                               {"pitch", std::to_string(end.pitch)}});
  if (shape.height > 1 && end.pitch > shape.width) diagnostic.advice = protocol::Advice::host_pitch;
  device.process.diagnose(diagnostic);
}

// `wrong` is the direction that has the symbol on the host.
void* symbol_end(Device& device, const void* symbol, std::size_t offset, cudaMemcpyKind kind,
                 cudaMemcpyKind wrong) {
  if (kind == cudaMemcpyHostToHost || kind == wrong)
    throw Refusal{cudaErrorInvalidMemcpyDirection, Id::wrong_symbol_direction};
  return static_cast<std::byte*>(pointer_to(variable_of(device, symbol))) + offset;
}

}  // namespace

cudaMemcpy3DParms rows_copy(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, Shape shape, cudaMemcpyKind kind) {
  cudaMemcpy3DParms request{};
  request.dstPtr = {to, to_pitch, shape.width, shape.height};
  request.srcPtr = {const_cast<void*>(from), from_pitch, shape.width, shape.height};
  request.extent = {shape.width, shape.height, 1};
  request.kind = kind;
  return request;
}

cudaMemcpy3DParms copy_to_symbol(Device& device, const void* symbol, const void* from,
                                 std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
  return flat_copy(symbol_end(device, symbol, offset, kind, cudaMemcpyDeviceToHost), from, bytes,
                   kind);
}

cudaMemcpy3DParms copy_from_symbol(Device& device, void* to, const void* symbol, std::size_t bytes,
                                   std::size_t offset, cudaMemcpyKind kind) {
  return flat_copy(to, symbol_end(device, symbol, offset, kind, cudaMemcpyHostToDevice), bytes,
                   kind);
}

Region& variable_of(Device& device, const void* host_address) {
  const Symbol& symbol = symbol_of(device, host_address, cudaErrorInvalidSymbol);
  Region* region = device.image(*symbol.binary).variable(symbol.name);
  if (!region) throw Refusal{cudaErrorInvalidSymbol, Id::not_a_variable};
  return *region;
}

void* slice_at(const cudaPitchedPtr& volume, cudaPos at, std::size_t z) {
  if (!volume.ptr) return nullptr;
  return static_cast<char*>(volume.ptr) + ((at.z + z) * volume.ysize + at.y) * volume.pitch + at.x;
}

std::vector<Copy> slices_of(Device& device, const cudaMemcpy3DParms& request, bool is_node) {
  if (request.srcArray || request.dstArray) report_unsupported("CUDA arrays");
  const Shape shape{request.extent.width, request.extent.height};
  std::vector<Copy> slices;
  if (shape.width == 0 || shape.height == 0) return slices;
  const bool is_one_row = is_node && shape.height == 1 && request.extent.depth == 1;
  for (std::size_t z = 0; z < request.extent.depth; ++z) {
    const auto end = [&](const cudaPitchedPtr& volume, cudaPos at, const char* role) {
      const std::size_t pitch = is_one_row && volume.pitch == 0 ? shape.width : volume.pitch;
      return locate(device, slice_at(volume, at, z), pitch, shape, role, is_node);
    };
    Copy copy{end(request.dstPtr, request.dstPos, "destination"),
              end(request.srcPtr, request.srcPos, "source"), shape};
    check_direction(copy.to, copy.from, request.kind);
    check_host_end(device, copy.to, shape, "writes");
    check_host_end(device, copy.from, shape, "reads");
    slices.push_back(copy);
  }
  return slices;
}

Fill fill_of(Device& device, const cudaMemsetParams& request, bool is_node) {
  const Shape shape{request.width * request.elementSize, request.height};
  const std::size_t pitch = is_node && shape.height == 1 ? shape.width : request.pitch;
  const End to = locate(device, request.dst, pitch, shape, "destination", is_node);
  refuse_if_registered(device, request.dst);
  if (!to.region) throw Refusal{cudaErrorInvalidValue, Id::memset_of_host_memory};
  return {to, shape, int(request.value), request.elementSize};
}

std::vector<Span> host_memory_of(std::initializer_list<End> ends, Shape shape) {
  std::vector<Span> spans;
  for (const End& end : ends)
    if (end.region && end.region->host_can_read())
      spans.push_back({end.region, end.offset, shape.extent(end.pitch)});
  return spans;
}

}  // namespace lab::runtime
