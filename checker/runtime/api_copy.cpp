// Copying and filling.
#include <fmt/format.h>

#include <cstring>

#include "runtime/api.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

using sim::Region;

struct Shape {
  std::size_t width;
  std::size_t height = 1;
};

// One end of a copy. Without a region, it is the host's ordinary memory.
struct End {
  Region* region = nullptr;
  std::size_t offset = 0;
  std::byte* data = nullptr;
  std::size_t pitch = 0;
  bool registered = false;

  bool pageable() const { return !region && !registered; }
  bool on_device() const { return region && region->kind != Region::pinned; }
  bool gone() const { return region && region->freed; }
};

End locate(Device& device, const void* pointer, std::size_t pitch, Shape shape, const char* role) {
  if (!pointer) throw Refusal{cudaErrorInvalidValue, fmt::format("the {} is a null pointer", role)};
  if (pitch < shape.width)
    throw Refusal{cudaErrorInvalidPitchValue,
                  fmt::format("the {}'s pitch is less than the width", role)};
  const auto address = reinterpret_cast<sim::Address>(pointer);
  Region* region = device.machine.memory.near(address);
  if (!region)
    return {nullptr, 0, static_cast<std::byte*>(const_cast<void*>(pointer)), pitch,
            device.is_registered(pointer)};
  if (region->freed)
    throw Refusal{cudaErrorInvalidValue, fmt::format("the {} has been freed", role), {}, region};
  const std::size_t bytes = pitch * (shape.height - 1) + shape.width;
  if (!region->holds(address, bytes))
    throw Refusal{cudaErrorInvalidValue,
                  fmt::format("{} bytes from byte {} do not fit in the {}, which has {}", bytes,
                              std::int64_t(address - region->base), role, region->size),
                  "Sizes are in bytes: the number of elements times sizeof one.", region};
  return {region, address - region->base, region->data + (address - region->base), pitch};
}

// The runtime trusts its own records over the direction that it is given, and objects only when
// told that ordinary host memory is on the device.
void check_direction(const End& to, const End& from, cudaMemcpyKind kind) {
  if (unsigned(kind) > cudaMemcpyDefault)
    throw Refusal{cudaErrorInvalidMemcpyDirection, "the last argument is not a cudaMemcpyKind"};
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool bad_destination = to_device && !to.region;
  if (bad_destination || (from_device && !from.region))
    throw Refusal{
        cudaErrorInvalidValue,
        fmt::format("the direction says that the {} is on the device, but it is host memory",
                    bad_destination ? "destination" : "source"),
        "The destination comes first, then the source; the direction names the source first."};
}

double transfer(Device& device, const End& to, const End& from, Shape shape) {
  const sim::HostStack& where = device.queue.running()->queued_from;
  device.call.abandoned |= shape.width * shape.height > device.call.largest_transfer;
  if (to.gone() || from.gone() || device.call.abandoned) return 0;
  for (std::size_t row = 0; row < shape.height; ++row) {
    device.machine.notify(&sim::Observer::on_transfer,
                          sim::Transfer{from.region, from.offset + row * from.pitch, to.region,
                                        to.offset + row * to.pitch, shape.width, where});
    std::memmove(to.data + row * to.pitch, from.data + row * from.pitch, shape.width);
    if (from.region && !to.region && device.call.host_reads)
      device.call.host_reads->copied({to.data + row * to.pitch, shape.width}, where);
  }
  const std::size_t bytes = shape.width * shape.height;
  device.queue.running()->bytes = double(bytes) * (int{to.on_device()} + int{from.on_device()});
  const auto magnified = std::size_t(device.call.magnify * double(bytes));
  if (to.on_device() && from.on_device()) return timing::estimate_device_copy(2 * magnified);
  return timing::estimate_host_copy(magnified, !to.pageable() && !from.pageable());
}

Work::Engine engine_for(const End& to, const End& from) {
  if (to.on_device()) return from.on_device() ? Work::compute : Work::upload;
  return from.on_device() ? Work::download : Work::none;
}

std::vector<Span> host_memory(std::initializer_list<End> ends, Shape shape) {
  std::vector<Span> spans;
  for (const End& end : ends)
    if (end.region && end.region->host_can_read())
      spans.push_back({end.region, end.offset, end.pitch * (shape.height - 1) + shape.width});
  return spans;
}

struct Copy {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  Shape shape;
  cudaMemcpyKind kind;
  std::optional<cudaStream_t> stream;  // None for a call without "Async".
};

void copy(Device& device, const Copy& request) {
  Stream& stream = stream_of(device, request.stream.value_or(nullptr));
  const Shape shape = request.shape;
  if (shape.width == 0 || shape.height == 0) return;
  const End to = locate(device, request.to, request.to_pitch, shape, "destination");
  End from = locate(device, request.from, request.from_pitch, shape, "source");
  check_direction(to, from, request.kind);

  // Ordinary host memory is read before the call returns, and written before it returns too.
  const bool within_device = to.on_device() && from.on_device() && !to.region->host_can_read() &&
                             !from.region->host_can_read();
  const bool within_host = !to.on_device() && !from.on_device();
  const bool waits = to.pageable() || within_host || (!request.stream && !within_device);
  std::shared_ptr<std::vector<std::byte>> staged;
  if (from.pageable() && !waits) {
    staged = std::make_shared<std::vector<std::byte>>(
        from.data, from.data + from.pitch * (shape.height - 1) + shape.width);
    from.data = staged->data();
  }
  const auto run = [&device, to, from, shape, staged] { return transfer(device, to, from, shape); };
  const Ticket ticket = device.submit(
      stream, {run, "a copy", waits ? std::vector<Span>{} : host_memory({to, from}, shape),
               engine_for(to, from), to.pageable() || from.pageable()});
  if (!waits) return;
  device.queue.wait(ticket);
  device.spend(timing::host_wait_us);
}

cudaError_t copying(const char* name, const Copy& request) {
  return api(name, [&](Device& device) { copy(device, request); });
}

cudaError_t filling(const char* name, void* pointer, std::size_t pitch, int value, Shape shape,
                    cudaStream_t stream) {
  return api(name, [&](Device& device) {
    Stream& queue = stream_of(device, stream);
    if (shape.width == 0 || shape.height == 0) return;
    const End to = locate(device, pointer, pitch, shape, "destination");
    refuse_if_registered(device, pointer);
    if (!to.region)
      throw Refusal{cudaErrorInvalidValue, "the destination is host memory",
                    "Host memory is filled with std::fill or memset."};
    const auto run = [&device, to, value, shape] {
      // Zeros cost the host nothing.
      device.call.abandoned |=
          value != 0 && shape.width * shape.height > device.call.largest_transfer;
      for (std::size_t row = 0; row < shape.height && !to.gone() && !device.call.abandoned; ++row) {
        device.machine.notify(
            &sim::Observer::on_transfer,
            sim::Transfer{nullptr, 0, to.region, to.offset + row * to.pitch, shape.width,
                          device.queue.running()->queued_from, value});
        sim::fill_pages(to.data + row * to.pitch, shape.width, value);
      }
      device.queue.running()->bytes = double(shape.width * shape.height);
      return timing::estimate_device_copy(
          std::size_t(device.call.magnify * device.queue.running()->bytes));
    };
    const Ticket ticket =
        device.submit(queue, {run, "a memset", host_memory({to}, shape), Work::compute});
    if (to.region->host_can_read() && !std::string_view(name).ends_with("Async"))
      device.queue.wait(ticket);
  });
}

Region& variable_of(Device& device, const void* host_address) {
  const Symbol& symbol = symbol_of(device, host_address, cudaErrorInvalidSymbol);
  Region* region = device.image(*symbol.binary).variable(symbol.name);
  if (!region)
    throw Refusal{cudaErrorInvalidSymbol, "that is not a __device__ or __constant__ variable"};
  return *region;
}

void* address_in(Device& device, const void* symbol, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(variable_of(device, symbol).base + offset);
}

// The symbol takes the place of whichever end is null.
cudaError_t copying_symbol(const char* name, const void* symbol, std::size_t offset, bool to_symbol,
                           Copy request) {
  return api(name, [&](Device& device) {
    if (request.kind == cudaMemcpyHostToHost ||
        request.kind == (to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
      throw Refusal{cudaErrorInvalidMemcpyDirection, "the direction is the wrong way round"};
    if (to_symbol)
      request.to = address_in(device, symbol, offset);
    else
      request.from = address_in(device, symbol, offset);
    copy(device, request);
  });
}

Copy flat(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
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
