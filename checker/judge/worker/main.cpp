// The process in which the learner's code runs. It knows no seed and no expected answer.
#include <link.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "judge/worker/clocks.hpp"
#include "judge/worker/cuda.hpp"
#include "judge/worker/stopwatch.hpp"
#include "protocol/control.hpp"

namespace lab::worker {
namespace {

using nlohmann::json;

constexpr int channel = 3;

// The learner's code let an exception out.
struct Threw {
  std::string what;
};

template <class T = void>
T* pointer(const json& address) {
  return reinterpret_cast<T*>(address.get<std::uintptr_t>());  // NOLINT(performance-no-int-to-ptr)
}

void* open_library(const std::string& file, int scope) {
  if (void* library = dlopen(file.c_str(), RTLD_NOW | scope)) return library;
  throw std::runtime_error(dlerror());
}

// Fills every register and stack slot that a function could take an argument from.
class Invocation {
 public:
  explicit Invocation(const json& request)
      : function_(pointer(request.at("function"))),
        result_(pointer<std::uint64_t>(request.at("frame").at("result"))),
        returns_real_(request.at("frame").at("returns_real")),
        first_(request.at("arguments").get<Arguments>()) {
    const json& frame = request.at("frame");
    for (std::size_t i = 0; i < frame.at("reals").size(); ++i)
      reals_.at(i) = std::bit_cast<double>(frame.at("reals")[i].get<std::uint64_t>());
    for (std::size_t i = 0; i < frame.at("words").size(); ++i) words_.at(i) = frame.at("words")[i];
  }

  void operator()() const try {
    const std::uint64_t bits =
        returns_real_ ? std::bit_cast<std::uint64_t>(call<double>()) : call<std::uint64_t>();
    if (result_) *result_ = bits;
  } catch (const std::exception& error) {
    throw Threw{error.what()};
  } catch (...) {
    throw Threw{"not a std::exception"};
  }

 private:
  template <class Result>
  Result call() const {
    return std::apply(
        [this](auto... values) {
          return reinterpret_cast<Result (*)(decltype(values)...)>(function_)(values...);
        },
        std::tuple_cat(first_, reals_, words_));
  }

  void* function_;
  std::uint64_t* result_;
  bool returns_real_;
  Arguments first_;
  std::array<double, Frame::real_registers> reals_{};
  std::array<std::uint64_t, Frame::most_words> words_{};
};

json describe(const json& /*request*/, std::string& /*data*/) {
  int driver = 0;
  int cards = 0;
  LAB_CUDA(cudaDriverGetVersion, &driver);
  if (driver == 0) return json::object();
  const cudaError_t counted = LAB_UNCHECKED(cudaGetDeviceCount)(&cards);
  if (counted == cudaErrorNoDevice || counted == cudaErrorStubLibrary) return json::object();
  if (counted == cudaErrorInsufficientDriver) return {{"old_driver", driver}};
  check(counted);
  cudaDeviceProp card{};
  LAB_CUDA(cudaGetDeviceProperties, &card, 0);
  // Memory moves twice a cycle.
  const double peak = 2e-6 * attribute(cudaDevAttrMemoryClockRate) * card.memoryBusWidth / 8;
  const int architecture = 10 * card.major + card.minor;
  // Each of a multiprocessor's cores multiplies and adds once a cycle.
  const int cores = card.multiProcessorCount * (architecture <= 80 ? 64 : 128);
  return {{"name", card.name},
          {"architecture", architecture},
          {"cards", cards},
          {"peak_gb_per_s", peak},
          {"peak_tflop_per_s", 2e-9 * attribute(cudaDevAttrClockRate) * cores}};
}

json room(const json& /*request*/, std::string& /*data*/) {
  std::size_t free = 0;
  std::size_t total = 0;
  LAB_CUDA(cudaMemGetInfo, &free, &total);
  return {{"free", free}};
}

json load(const json& request, std::string& /*data*/) {
  link_map* map = nullptr;
  dlinfo(open_library(request.at("file"), RTLD_LOCAL), RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return {{"base", map->l_addr}};
}

// Such a buffer can be reached even after a kernel has faulted.
bool on_host(const json& request) { return request.value("on_host", false); }

json allocate(const json& request, std::string& /*data*/) {
  // An empty buffer still needs an address.
  const auto size = std::max<std::size_t>(request.at("size").get<std::size_t>(), 1);
  void* address = nullptr;
  if (on_host(request))
    address = operator new(size);
  else
    LAB_CUDA(cudaMalloc, &address, size);
  return {{"address", reinterpret_cast<std::uintptr_t>(address)}};
}

json upload(const json& request, std::string& data) {
  char* buffer = pointer<char>(request.at("address"));
  if (on_host(request)) {
    data.copy(buffer, data.size());
  } else {
    LAB_CUDA(cudaMemcpy, buffer, data.data(), data.size(), cudaMemcpyHostToDevice);
    LAB_CUDA(cudaDeviceSynchronize);
  }
  data.clear();
  return json::object();
}

json download(const json& request, std::string& data) {
  data.resize(request.at("size"));
  const char* buffer = pointer<char>(request.at("address"));
  if (on_host(request))
    data.assign(buffer, data.size());
  else
    LAB_CUDA(cudaMemcpy, data.data(), buffer, data.size(), cudaMemcpyDeviceToHost);
  return {{"bytes", data.size()}};
}

json gather(const json& request, std::string& data) {
  for (const json& part : request.at("parts")) {
    const std::size_t size = part.at(1);
    data.resize(data.size() + size);
    LAB_CUDA(cudaMemcpy, &data[data.size() - size], pointer(part.at(0)), size,
             cudaMemcpyDeviceToHost);
  }
  return {{"bytes", data.size()}};
}

json repeat(const json& request, std::string& /*data*/) {
  char* buffer = pointer<char>(request.at("address"));
  const std::size_t size = request.at("size");
  for (std::size_t done = request.at("period"); done < size; done *= 2) {
    const std::size_t bytes = std::min(done, size - done);
    if (on_host(request))
      std::memcpy(buffer + done, buffer, bytes);
    else
      LAB_CUDA(cudaMemcpy, buffer + done, buffer, bytes, cudaMemcpyDeviceToDevice);
  }
  LAB_CUDA(cudaDeviceSynchronize);
  return json::object();
}

json set(const json& request, std::string& /*data*/) {
  if (on_host(request)) {
    std::memset(pointer(request.at("address")), request.at("byte"), request.at("size"));
    return json::object();
  }
  LAB_CUDA(cudaMemset, pointer(request.at("address")), request.at("byte"), request.at("size"));
  LAB_CUDA(cudaDeviceSynchronize);
  return json::object();
}

json control(const json& request, std::string& /*data*/) {
  return json::parse(find<protocol::ControlFunction>(protocol::control_symbol)(
      request.at("request").dump().c_str()));
}

json plain_call(const json& request, std::string& /*data*/) {
  Invocation{request}();
  if (request.at("wait")) {
    LAB_CUDA(cudaDeviceSynchronize);
    LAB_CUDA(cudaGetLastError);
  }
  return json::object();
}

json timed_call(const json& request, std::string& /*data*/) {
  static Stopwatch stopwatch;
  std::vector<Change> changes;
  for (const json& change : request.at("changes"))
    changes.push_back({pointer<std::uint32_t>(change.at(0)), change.at(1)});
  const bool then_wait = request.at("then_wait");
  const void* read_back = request.at("then_read_back") ? pointer(request.at("result")) : nullptr;
  const Invocation call(request);
  const auto timed = [&] {
    call();
    std::uint32_t word = 0;
    if (then_wait) LAB_CUDA(cudaDeviceSynchronize);
    if (read_back) LAB_CUDA(cudaMemcpy, &word, read_back, sizeof word, cudaMemcpyDeviceToHost);
  };
  const auto [us, result] = stopwatch.time(pointer<Prepare>(request.at("helper")), changes, timed,
                                           pointer(request.at("result")),
                                           request.at("result_bytes"), request.at("wait_for_all"));
  return {{"us", us}, {"result", result}};
}

json answer(const json& request, std::string& data) {
  static const std::map<std::string, json (*)(const json&, std::string&)> handlers{
      {"describe", describe}, {"room", room},         {"load", load},     {"allocate", allocate},
      {"upload", upload},     {"download", download}, {"set", set},       {"control", control},
      {"call", plain_call},   {"time", timed_call},   {"repeat", repeat}, {"gather", gather}};
  json reply;
  try {
    return handlers.at(request.at("do"))(request, data);
  } catch (const Threw& threw) {
    reply["threw"] = threw.what;
  } catch (const std::exception& error) {
    reply["error"] = error.what();
  }
  data.clear();
  return reply;
}

void serve() {
  FILE* requests = fdopen(channel, "r");
  FILE* replies = fdopen(dup(channel), "w");
  char* line = nullptr;
  std::size_t capacity = 0;
  while (getline(&line, &capacity, requests) > 0) {
    const json request = json::parse(line);
    std::string data(request.value("bytes", std::size_t{0}), '\0');
    if (std::fread(data.data(), 1, data.size(), requests) != data.size()) return;
    const json reply{{"reply", answer(request, data)}};
    std::fflush(stdout);
    std::fprintf(replies, "%s\n",
                 reply.dump(-1, ' ', false, json::error_handler_t::replace).c_str());
    std::fwrite(data.data(), 1, data.size(), replies);
    std::fflush(replies);
  }
}

}  // namespace
}  // namespace lab::worker

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("this program is started by the lab, not by hand");
  lab::worker::open_library(argv[1], RTLD_GLOBAL);
  // A line printed before a crash must not be lost; but on a card, printing must cost little.
  if (dlsym(RTLD_DEFAULT, lab::protocol::control_symbol)) {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    lab::worker::serve_clocks(
        lab::worker::find<lab::protocol::ClockFunction>(lab::protocol::clock_symbol));
  }
  lab::worker::serve();
  _exit(0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
