#include "judge/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "config.hpp"
#include "judge/channel.hpp"
#include "judge/debuggee.hpp"
#include "judge/reports.hpp"
#include "protocol/json.hpp"
#include "support/text.hpp"

namespace lab::judge {
namespace {

using nlohmann::json;

// The runtime enforces these, and can say at which line. The worker's own limits are a backstop.
constexpr double host_seconds = 5;
constexpr std::size_t memory_bytes = std::size_t{2} << 30;
constexpr unsigned most_operations = 10'000;
constexpr std::size_t largest_sampled_transfer = 300'000'000;
constexpr std::size_t poison_period = 4096;

support::Limits limits_for(std::size_t size) {
  return {60 + std::min(double(size) / 5e5, 600.0), memory_bytes * 3 / 2};
}

std::vector<std::uint64_t> addresses_of(const std::vector<Buffer>& buffers) {
  std::vector<std::uint64_t> addresses;
  addresses.reserve(buffers.size());
  for (const Buffer& buffer : buffers) addresses.push_back(buffer.address);
  return addresses;
}

json frame_json(const Frame& frame) {
  return {{"reals", frame.reals},
          {"words", frame.words},
          {"result", frame.result},
          {"returns_real", frame.returns_real}};
}

json control_json(const protocol::Control& request) {
  return {{"do", "control"}, {"request", protocol::encode(request)}};
}

protocol::Schedule schedule_for(const CallOptions& options, Worker::Target target) {
  using protocol::Schedule;
  Schedule schedule{.warps_descend = options.warps_descend, .warps_cross = options.warps_cross};
  if (options.contrary) schedule.order = Schedule::descending;
  if (options.overtaking) schedule.order = Schedule::overtaking;
  if (target == Worker::sampler)
    schedule.extent = options.hurried ? Schedule::minimal_sample : Schedule::sample;
  if (const std::optional<Sampling>& sampling = options.sampling) {
    schedule.sampling = {.cheap_steps = sampling->cheap_steps,
                         .steps = sampling->steps,
                         .fewest = 2,
                         .most = sampling->blocks,
                         .scattered = true};
    schedule.skips_shared = sampling->skips_shared;
  }
  return schedule;
}

protocol::Options options_of(const CallOptions& options, Worker::Target target) {
  // The slowest of the classic reductions takes about 5 steps an element.
  protocol::Options how{.devices = options.cards,
                        .schedule = schedule_for(options, target),
                        .limits = {.without_progress = 20'000'000 + 16 * options.size,
                                   .total = 200'000'000 + 32 * options.size},
                        .most_operations = most_operations,
                        .host_seconds = host_seconds,
                        .memory_bytes = memory_bytes,
                        .lines = options.lines,
                        .timeline = options.timeline,
                        .inputs = addresses_of(options.inputs),
                        .in_time_order = options.in_time_order,
                        .magnify = options.magnify,
                        .scramble_host_reads = options.scramble_host_reads,
                        .injection = options.injection.value_or(Injection{}),
                        .simulated_clock = options.simulated_clock,
                        .wall_clock_step_us = options.wall_clock_step_us};
  if (options.surveyed) how.outputs = addresses_of(options.outputs);
  if (options.sampling) {
    how.largest_transfer = largest_sampled_transfer;
    how.limits.total = how.limits.without_progress = options.sampling->most_steps;
  }
  return how;
}

// Enormous static arrays are the one way in which a file that has linked can fail to load.
bool is_too_large_to_load(const std::string& error, const std::string& binary) {
  const auto says = [&](const char* words) { return error.find(words) != std::string::npos; };
  const bool may_run = access(binary.c_str(), X_OK) == 0;  // Not on a disk mounted noexec.
  return says("zero-fill") || says("static TLS") || (says("failed to map segment") && may_run);
}

}  // namespace

Worker::Worker(const Program& program, Target target, Listener listener,
               const RecordOptions* record, const protocol::CardModel* model, Handover* handover)
    : program_(program),
      target_(target),
      listener_(std::move(listener)),
      record_(record),
      model_(model),
      handover_(handover),
      channel_(std::make_unique<Channel>(target == card ? config::real_runtime : config::simulator,
                                         support::Limits{})) {
  channel_->on_report = [this](const json& line) {
    if (!record_ || !send_sources(line, program_, *channel_))
      read_report(line, program_, call_, crash_);
  };
  if (target == sampler) control(protocol::PrepareSampling{});
}

Worker::~Worker() = default;

void Worker::give_up(Finding why) {
  usable_ = false;
  if (bases_.empty() && !in_call_) {
    const std::string message = fmt::format("the lab's worker failed by itself: {} {}", why.message,
                                            channel_->process.take_output());
    if (target_ == card) throw CardUnusable(message);
    throw WorkerFailed(message);
  }
  // A fault that is known already, such as an endless loop, explains an exit better.
  if (call_.faults.empty() || why.kind != "crash" || crash_) call_.faults.push_back(std::move(why));
  if (!in_call_) end_call(false);
}

std::optional<json> Worker::ask(const json& request, std::string_view data) {
  if (!usable_) return std::nullopt;
  if (!in_call_) channel_->process.renew(limits_for(0));
  std::optional<json> reply;
  try {
    reply = channel_->ask(request, data);
  } catch (const Garbled&) {
    give_up(interference());
    return std::nullopt;
  }
  if (!reply)
    give_up(explain(channel_->process.finish(), crash_.value_or(Crash{})));
  else if (reply->contains("threw"))
    give_up({"crash", "an exception",
             fmt::format("The code throws an exception that nothing catches: {}.",
                         reply->at("threw").dump()),
             "Its text may say why."});
  else if (reply->contains("error") && target_ == card && !in_call_)
    throw CardUnusable(reply->value("error", ""));
  else if (reply->contains("error") && request.at("do") == "load" &&
           !is_too_large_to_load(reply->at("error"), request.at("file")))
    throw toolchain::cannot_load(reply->value("error", ""));
  else if (reply->contains("error"))
    give_up({"api-error", "a CUDA error",
             fmt::format("The call ends in an error: {}.", reply->value("error", "")),
             target_ == card ? "The simulator saw no fault, so look for what your GPU limits more "
                               "tightly: threads, registers or shared memory."
                             : ""});
  return usable_ ? reply : std::nullopt;
}

std::optional<json> Worker::control(const protocol::Control& request) {
  if (target_ == card) return std::nullopt;
  return ask(control_json(request));
}

std::size_t Worker::free_bytes() {
  return ask({{"do", "room"}}).value_or(json::object()).value("free", std::size_t{0});
}

Buffer Worker::allocate(const std::string& name, std::size_t bytes, unsigned element_bytes) {
  const auto reply = ask({{"do", "allocate"}, {"size", bytes}});
  const Buffer buffer{reply ? reply->at("address").get<std::uint64_t>() : 0, bytes};
  control(protocol::NameBuffer{buffer.address, name, element_bytes});
  return buffer;
}

Buffer Worker::allocate_on_host(std::size_t bytes) {
  const auto reply = ask({{"do", "allocate"}, {"size", bytes}, {"on_host", true}});
  const Buffer buffer{reply ? reply->at("address").get<std::uint64_t>() : 0, bytes, true};
  upload_bytes(buffer, std::string(bytes, char(poison_word & 0xFF)));
  return buffer;
}

void Worker::poison(const Buffer& buffer) {
  if (target_ == sampler && !buffer.on_host && buffer.bytes > poison_period) {
    upload_bytes(buffer, std::string(poison_period, char(poison_word & 0xFF)));
    return repeat(buffer, poison_period);
  }
  ask({{"do", "set"},
       {"address", buffer.address},
       {"size", buffer.bytes},
       {"byte", poison_word & 0xFF},
       {"on_host", buffer.on_host}});
  if (!buffer.on_host) control(protocol::ForgetBuffer{buffer.address});
}

void Worker::clear(const Buffer& buffer) { control(protocol::RepeatBuffer{buffer.address, 0}); }

void Worker::repeat(const Buffer& buffer, std::size_t period) {
  if (target_ == sampler && !buffer.on_host) {
    control(protocol::RepeatBuffer{buffer.address, period});
    return;
  }
  ask({{"do", "repeat"},
       {"address", buffer.address},
       {"size", buffer.bytes},
       {"period", period},
       {"on_host", buffer.on_host}});
}

void Worker::fill(const Buffer& buffer, std::uint32_t word) {
  control(protocol::FillBuffer{buffer.address, word});
}

void Worker::upload_bytes(const Buffer& buffer, std::string_view bytes) {
  remember(bytes);
  ask({{"do", "upload"},
       {"address", buffer.address},
       {"bytes", bytes.size()},
       {"on_host", buffer.on_host}},
      bytes);
}

std::string Worker::download_bytes(const Buffer& buffer) {
  return fetch({{"do", "download"},
                {"address", buffer.address},
                {"size", buffer.bytes},
                {"on_host", buffer.on_host}},
               buffer.bytes);
}

std::string Worker::gather(const std::vector<Buffer>& parts) {
  json places = json::array();
  std::size_t bytes = 0;
  for (const Buffer& part : parts) {
    places.push_back({part.address, part.bytes});
    bytes += part.bytes;
  }
  return fetch({{"do", "gather"}, {"parts", places}}, bytes);
}

std::string Worker::fetch(const json& request, std::size_t bytes) {
  if (!ask(request)) return {};
  if (auto data = channel_->read_data(bytes)) return std::move(*data);
  give_up(explain(channel_->process.finish(), {}));
  return {};
}

// A program is loaded within its first call, because its static initialisers can go wrong too.
std::uint64_t Worker::address_of(const Program& program, const Function& function) {
  if (!bases_.contains(&program))
    if (const auto reply = ask({{"do", "load"}, {"file", program.binary()}}))
      bases_[&program] = reply->at("base");
  return bases_[&program] + program.offset_of(function);
}

void Worker::start_call(std::size_t size) {
  in_call_ = true;
  call_ = {};
  call_.size = size;
  if (channel_) channel_->process.renew(limits_for(size));
}

void Worker::remember(std::string_view event) {
  if (record_) history_ = support::digest(history_ + support::digest(event));
}

void Worker::summarise_call() try {
  if (const auto reply = control(protocol::EndCall{})) read_end(*reply, call_);
} catch (const Garbled&) {
  give_up(interference());
}

Call Worker::end_call(bool provisional) {
  in_call_ = false;
  usable_ &= call_.finished;
  if (channel_) call_.output = channel_->process.take_output();
  for (Finding& fault : call_.faults) fault.size = call_.size;
  for (Finding& note : call_.notes) note.size = call_.size;
  if (!provisional) listener_(call_);
  Call call = std::exchange(call_, {});
  call_.size = call.size;
  return call;
}

Call Worker::call(const Function& function, const Arguments& arguments,
                  const CallOptions& options) {
  remember(fmt::format("{} {} {} {} {} {} {}", function.name, options.size, int(target_),
                       options.contrary, options.overtaking, options.warps_descend,
                       options.warps_cross));
  const bool hands_over = handover_ && handover_->call == history_ && !handover_->debuggee;
  start_call(options.size);
  call_.identity = history_;
  protocol::Options how = options_of(options, target_);
  how.architecture = (options.program ? *options.program : program_).architecture();
  if (model_) how.card = *model_;
  if (record_ && !hands_over) how.record = staged(*record_);
  if (!hands_over) control(protocol::BeginCall{how});
  const Program& program = options.program ? *options.program : program_;
  const json request{{"do", "call"},
                     {"function", address_of(program, function)},
                     {"arguments", arguments},
                     {"frame", frame_json(options.frame)},
                     {"wait", target_ == card && options.provoked.empty()}};
  if (hands_over && usable_) {
    how.debug = true;
    channel_->process.take_output();
    handover_->debuggee = {
        program,
        std::move(channel_),
        {control_json(protocol::BeginCall{how}), request, control_json(protocol::EndCall{})}};
    give_up({"lab", "left to the debugger", {}, {}});
  }
  call_.finished = ask(request).has_value();
  summarise_call();
  // Values that a sample's skipped blocks never wrote say nothing of the code.
  if (call_.missed_results || (options.program && options.program != &program_))
    call_.notes.clear();
  const auto is_provoked = [&](const Finding& fault) {
    return std::ranges::count(options.provoked, fault.kind) != 0;
  };
  const bool had_provoked = std::erase_if(call_.faults, is_provoked) != 0;
  call_.finished &= usable_ && (!call_.device_failed || had_provoked);
  return end_call(options.provisional);
}

std::optional<Sample> Worker::time(const Function& function, const Arguments& arguments,
                                   const TimedCall& timed) {
  const std::uint64_t helper = address_of(*timed.helper, {worker::prepare_name, {}, {}});
  // Whatever goes wrong with the solution is the card's doing.
  const bool is_learner = timed.contender == &program_;
  if (is_learner) start_call(timed.size);
  const std::uint64_t address = address_of(*timed.contender, function);
  const auto reply = ask({{"do", "time"},
                          {"function", address},
                          {"arguments", arguments},
                          {"frame", frame_json(timed.frame)},
                          {"helper", helper},
                          {"changes", timed.changes},
                          {"result", timed.result.address},
                          {"result_bytes", timed.result.bytes},
                          {"wait_for_all", timed.wait_for_all},
                          {"then_wait", timed.then_wait},
                          {"then_read_back", timed.then_read_back}});
  call_.finished = reply.has_value();
  if (is_learner) end_call(false);
  if (!reply) return std::nullopt;
  Sample sample{.us = reply->at("us"), .bytes = reply->at("result")};
  std::memcpy(&sample.result, sample.bytes.data(), sizeof sample.result);
  return sample;
}

}  // namespace lab::judge
