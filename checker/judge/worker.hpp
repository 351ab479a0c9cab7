#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "judge/call.hpp"
#include "judge/endings.hpp"
#include "judge/worker/protocol.hpp"
#include "protocol/control.hpp"

namespace lab::judge {

class Channel;
struct Handover;
using protocol::Injection;
using worker::Arguments;
using worker::Frame;

// The GPU refused something that the lab itself asked of it.
struct CardUnusable : support::CannotJudge {
  using support::CannotJudge::CannotJudge;
};

// The simulator could not do what the lab itself asked, such as set aside a buffer.
struct WorkerFailed : support::CannotJudge {
  using support::CannotJudge::CannotJudge;
};

struct Buffer {
  std::uint64_t address = 0;
  std::size_t bytes = 0;
  bool on_host = false;

  Buffer part(std::size_t offset, std::size_t length) const {
    return {address + offset, length, on_host};
  }
};

// For a problem too large to simulate. The call is cut short where it would take too long.
struct Sampling {
  std::uint64_t steps = 0;  // Of a launch's sample, which has at least its first and last block.
  std::uint64_t cheap_steps = 0;  // A launch that takes no more is run whole.
  std::uint64_t blocks = 0;       // The most in a sample.
  std::uint64_t most_steps = 0;   // Of the whole call.
  bool skips_shared = false;      // No race or bank conflict is looked for in shared memory.
};

struct CallOptions {
  std::size_t size = 0;             // Of the problem: it labels findings and scales the limits.
  std::vector<Buffer> inputs = {};  // Their reads and writes are recorded.
  bool lines = false;               // Also give the counters of each source line.
  bool timeline = false;
  bool contrary = false;    // Run blocks in an order that is allowed, but that few expect.
  bool overtaking = false;  // In another, where a block gets ahead of those that started before it.
  bool in_time_order = false;  // Run streams as a card would. The estimate then allows for overlap.
  double magnify = 1;          // Estimate the time of a problem this many times as large.
  bool scramble_host_reads = false;
  bool provisional = false;  // The listener is not told: the caller will decide if it counts.
  std::optional<Injection> injection = {};
  std::vector<std::string> provoked = {};  // Kinds of finding that are the lesson's own doing.
  bool simulated_clock = false;            // For the host's own clocks.
  double wall_clock_step_us = 0;           // At each launch.
  const Program* program = nullptr;        // Whose function it is, if not the worker's own.
  bool hurried = false;  // The sampler runs as few blocks as will do, even of a cheap launch.
  Frame frame = {};
  bool surveyed = false;  // The sampler says where it used the inputs, and these outputs.
  std::vector<Buffer> outputs = {};
  std::optional<Sampling> sampling = {};
  bool warps_descend = false;  // protocol/schedule.hpp explains these two.
  bool warps_cross = false;
  unsigned cards = 1;
};

struct TimedCall {
  const Program* contender = nullptr;
  const Program* helper = nullptr;  // worker/prepare.cu
  std::size_t size = 0;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> changes =
      {};  // An address, and its new word.
  Buffer result = {};
  bool wait_for_all = false;
  // The timed span ends with these.
  bool then_wait = false;
  bool then_read_back = false;
  Frame frame = {};
};

struct Sample {
  double us = 0;
  std::uint32_t result = 0;
  std::array<std::uint8_t, worker::most_result_bytes> bytes = {};  // Of a longer result.
};

// A process that holds a program and its device memory. If the program brings it down, the
// listener is told why, and from then on every request does nothing.
class Worker {
 public:
  enum Target : std::uint8_t {
    simulator,
    sampler,  // The simulator, running only some blocks of a large grid; its answers are partial.
    card,
  };
  using Listener = std::function<void(const Call&)>;
  static constexpr std::uint32_t poison_word = 0xA5A5A5A5;

  Worker(const Program& program, Target target, Listener listener,
         const RecordOptions* record = nullptr, const protocol::CardModel* model = nullptr,
         Handover* handover = nullptr);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  bool usable() const { return usable_; }
  Target target() const { return target_; }
  std::size_t free_bytes();

  // Without `element_bytes`, a finding counts in whatever the faulty access reads or writes.
  Buffer allocate(const std::string& name, std::size_t bytes, unsigned element_bytes = 0);
  Buffer allocate_on_host(std::size_t bytes);  // Filled with rubbish.
  void poison(const Buffer& buffer);  // Fills it with rubbish, which counts as never written.
  void fill(const Buffer& buffer, std::uint32_t word);  // For the sampler.
  void clear(const Buffer& buffer);                     // Likewise, with zeros.

  void repeat(const Buffer& buffer,
              std::size_t period);  // Fills it with copies of its first bytes.

  template <class T>
  void upload(const Buffer& buffer, const std::vector<T>& values) {
    upload_bytes(buffer, {reinterpret_cast<const char*>(values.data()), buffer.bytes});
  }
  template <class T>
  std::vector<T> download(const Buffer& buffer) {
    std::vector<T> values(buffer.bytes / sizeof(T));
    std::ranges::copy(download_bytes(buffer), reinterpret_cast<char*>(values.data()));
    return values;
  }

  void upload_bytes(const Buffer& buffer, std::string_view bytes);
  std::string download_bytes(const Buffer& buffer);
  std::string gather(const std::vector<Buffer>& parts);  // Of device memory, one after another.

  Call call(const Function& function, const Arguments& arguments, const CallOptions& options);
  std::optional<Sample> time(const Function& function, const Arguments& arguments,
                             const TimedCall& timed);

 private:
  using Json = nlohmann::json;

  std::string fetch(const Json& request, std::size_t bytes);
  std::optional<Json> ask(const Json& request, std::string_view data = {});
  std::optional<Json> control(const protocol::Control& request);
  std::uint64_t address_of(const Program& program, const Function& function);
  void start_call(std::size_t size);
  void remember(std::string_view event);
  void summarise_call();
  Call end_call(bool provisional);
  void give_up(Finding why);

  const Program& program_;
  Target target_;
  Listener listener_;
  const RecordOptions* record_;
  const protocol::CardModel* model_;
  Handover* handover_;
  std::string history_;  // A digest of its inputs and calls so far.
  std::unique_ptr<Channel> channel_;
  std::map<const Program*, std::uint64_t> bases_;
  bool usable_ = true;
  bool in_call_ = false;
  Call call_;  // The one in progress, or else what has happened since the last.
  std::optional<Crash> crash_;
};

}  // namespace lab::judge
