// Copying and filling.
#include "runtime/api.hpp"
#include "runtime/host_bounds.hpp"
#include "runtime/memsets.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

End locate(Device& device, const void* pointer, std::size_t pitch, Shape shape, const char* role) {
  if (!pointer) throw Refusal{cudaErrorInvalidValue, Id::null_end, {{"end", role}}};
  if (pitch < shape.width)
    throw Refusal{cudaErrorInvalidPitchValue, Id::pitch_below_width, {{"end", role}}};
  const auto address = reinterpret_cast<sim::Address>(pointer);
  Region* region = device.machine.memory.near(address);
  if (!region)
    return {nullptr, 0, static_cast<std::byte*>(const_cast<void*>(pointer)), pitch,
            device.process.is_registered(pointer)};
  if (region->freed) throw Refusal{cudaErrorInvalidValue, Id::freed_end, {{"end", role}}, region};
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

std::vector<Span> host_memory(std::initializer_list<End> ends, Shape shape) {
  std::vector<Span> spans;
  for (const End& end : ends)
    if (end.region && end.region->host_can_read())
      spans.push_back({end.region, end.offset, shape.extent(end.pitch)});
  return spans;
}

struct CopyCall {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  Shape shape;
  cudaMemcpyKind kind;
  std::optional<cudaStream_t> stream;  // None for a call without "Async".
};

void copy(Device& device, const CopyCall& request) {
  Stream& stream = stream_of(device, request.stream.value_or(nullptr));
  const Shape shape = request.shape;
  if (shape.width == 0 || shape.height == 0) return;
  End to = locate(device, request.to, request.to_pitch, shape, "destination");
  End from = locate(device, request.from, request.from_pitch, shape, "source");
  check_direction(to, from, request.kind);
  check_host_end(device, to, shape, "writes");
  check_host_end(device, from, shape, "reads");

  // Ordinary host memory is read before the call returns, and written before it returns too.
  const bool within_device = to.hidden_from_host() && from.hidden_from_host();
  const bool within_host = !to.on_device() && !from.on_device();
  const bool waits = to.pageable() || within_host || (!request.stream && !within_device);
  Copy work{to, from, shape};
  if (from.pageable() && !waits) {
    work.staged = std::make_shared<std::vector<std::byte>>(
        from.data, from.data + std::min(shape.extent(from.pitch), from.safe_bytes));
    work.from.data = work.staged->data();
  }
  const Ticket ticket =
      device.submit(stream, work, waits ? std::vector<Span>{} : host_memory({to, from}, shape));
  if (!waits) return;
  device.process.take_turn(HostThreads::wait);
  if (from.pageable() && to.hidden_from_host())
    device.queue.wait_until_staged(ticket);
  else
    device.queue.wait(ticket);
  device.spend(timing::host_wait_us);
}

cudaError_t copying(const char* name, const CopyCall& request) {
  return api(name, [&](Device& device) { copy(device, request); });
}

// Filling no bytes is legal, so the value must look like a size: the buffer's own, or no byte.
bool is_size(Device& device, const void* pointer, int value) {
  const auto address = reinterpret_cast<sim::Address>(pointer);
  const Region* region = device.machine.memory.near(address);
  return region && value > 1 && region->holds(address, value) &&
         (value > UINT8_MAX || !region->holds(address, std::size_t(value) + 1));
}

cudaError_t filling(const char* name, void* pointer, std::size_t pitch, int value, Shape shape,
                    cudaStream_t stream) {
  return api(name, [&](Device& device) {
    Stream& queue = stream_of(device, stream);
    if (pitch == 0 && shape.width == 0 && is_size(device, pointer, value))
      device.process.diagnose(swapped_memset(value, shape.width, host_stack()));
    if (shape.width == 0 || shape.height == 0) return;
    const End to = locate(device, pointer, pitch, shape, "destination");
    refuse_if_registered(device, pointer);
    if (!to.region) throw Refusal{cudaErrorInvalidValue, Id::memset_of_host_memory};
    const Ticket ticket = device.submit(queue, Fill{to, shape, value}, host_memory({to}, shape));
    if (to.region->host_can_read() && !std::string_view(name).ends_with("Async"))
      device.wait({ticket});
  });
}

Region& variable_of(Device& device, const void* host_address) {
  const Symbol& symbol = symbol_of(device, host_address, cudaErrorInvalidSymbol);
  Region* region = device.image(*symbol.binary).variable(symbol.name);
  if (!region) throw Refusal{cudaErrorInvalidSymbol, Id::not_a_variable};
  return *region;
}

void* address_in(Device& device, const void* symbol, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(variable_of(device, symbol).base + offset);
}

// The symbol takes the place of whichever end is null.
cudaError_t copying_symbol(const char* name, const void* symbol, std::size_t offset, bool to_symbol,
                           CopyCall request) {
  return api(name, [&](Device& device) {
    if (request.kind == cudaMemcpyHostToHost ||
        request.kind == (to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
      throw Refusal{cudaErrorInvalidMemcpyDirection, Id::wrong_symbol_direction};
    if (to_symbol)
      request.to = address_in(device, symbol, offset);
    else
      request.from = address_in(device, symbol, offset);
    copy(device, request);
  });
}

CopyCall flat(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
              std::optional<cudaStream_t> stream = std::nullopt) {
  return {to, bytes, from, bytes, {bytes}, kind, stream};
}

}  // namespace
}  // namespace lab::runtime

using namespace lab::runtime;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copying(__func__, flat(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copying(__func__, flat(to, from, bytes, kind, stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copying(__func__, {to, to_pitch, from, from_pitch, {width, height}, kind, std::nullopt});
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copying(__func__, {to, to_pitch, from, from_pitch, {width, height}, kind, stream});
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copying_symbol(__func__, symbol, offset, true, flat(nullptr, from, bytes, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copying_symbol(__func__, symbol, offset, true, flat(nullptr, from, bytes, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copying_symbol(__func__, symbol, offset, false, flat(to, nullptr, bytes, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copying_symbol(__func__, symbol, offset, false, flat(to, nullptr, bytes, kind, stream));
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api(__func__, [&](Device& device) { result(pointer) = address_in(device, symbol, 0); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api(__func__, [&](Device& device) { result(size) = variable_of(device, symbol).size; });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return filling(__func__, to, bytes, value, {bytes}, nullptr);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return filling(__func__, to, bytes, value, {bytes}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return filling(__func__, to, pitch, value, {width, height}, nullptr);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return filling(__func__, to, pitch, value, {width, height}, stream);
}
