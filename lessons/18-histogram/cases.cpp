#include <doctest/doctest.h>
#include <fmt/format.h>

#include <numeric>

#include "common/workload.hpp"
#include "judge/text.hpp"

namespace lab::cases::lesson18 {
namespace {

const Function histogram{"histogram", "(unsigned char const*, unsigned long, unsigned int*)",
                         "void histogram(const unsigned char* in, std::size_t n, unsigned* bins)"};

constexpr std::size_t bin_count = 256;
enum Bytes : std::uint8_t { uniform, all_equal };

Input::Draw draw_for(std::size_t n, Bytes bytes) {
  if (bytes == uniform) return [](std::uint64_t bits) { return Word(bits); };
  return [word = 0x01010101 * Word(n % bin_count)](std::uint64_t) { return word; };
}

std::optional<Site> first_memset(const Call& call) {
  for (const Event& event : call.timeline)
    if (event.name.starts_with("cudaMemset")) return event.site;
  return std::nullopt;
}

class Counting : public Trial {
 public:
  Counting(Worker& worker, std::size_t n, Bytes bytes) : Trial(worker, n) {
    const Input& in =
        inputs_.emplace_back(worker, "in", worker.allocate("in", n, 1), draw_for(n, bytes));
    outputs_ = {worker.allocate("bins", bin_count * sizeof(Word))};
    in.tally([&](Word word, std::size_t times) { count(word, Word(times)); });
    if (n % sizeof(Word) != 0) count(in[n / sizeof(Word)], -1, n % sizeof(Word));  // Past the end.
  }

  Arguments arguments() const override {
    return {inputs_[0].buffer().address, size_, outputs_[0].address};
  }

 private:
  void count(Word word, Word times, std::size_t from_byte = 0) {
    for (std::size_t byte = from_byte; byte < sizeof word; ++byte)
      bins_[(word >> 8 * byte) & 0xFF] += times;
  }

  std::optional<Finding> check(const Call& call) override {
    const std::vector<Word> found = worker_.download<Word>(outputs_[0]);
    const std::size_t at = std::ranges::mismatch(bins_, found).in1 - bins_.begin();
    if (at == bin_count) return std::nullopt;
    return wrong("a wrong count", fmt::format("bins[{}]", at),
                 {std::to_string(bins_[at]), std::to_string(found[at])}, found[at], call,
                 cause(found, at, call));
  }

  Cause cause(const std::vector<Word>& found, std::size_t at, const Call& call) const {
    // If the bins before it are right, no fault can have cut the work short.
    if (found[at] - bins_[at] == Worker::poison_word && (call.faults.empty() || at > 0))
      return {
          fmt::format("Nothing sets bins[{}] to 0: it still holds the rubbish that it came with.",
                      at),
          "Clear all 256 bins before the kernel starts. A memset counts in bytes, and a bin has "
          "four.",
          first_memset(call), true};
    const auto total = std::accumulate(found.begin(), found.end(), std::uint64_t{0});
    const auto use = call.inputs.find("in");
    if (use != call.inputs.end() && use->second.words_read < inputs_[0].words())
      return {fmt::format("No thread reads in[{}].", use->second.first_unread * sizeof(Word)),
              "Check the loop's stride and its end, and who counts the bytes after the last wide "
              "load."};
    if (total == size_)
      return {
          "The bins add up to n, so some bytes are in the wrong one.",
          "Check how each byte is taken out of its word. A plain char is negative from 128 up."};
    return {fmt::format("The bins add up to {}, and there are {} bytes.", grouped(total),
                        grouped(size_)),
            "Each byte must be counted once, and each counter added to its bin once. A narrow "
            "counter may have overflowed."};
  }

  Spot note_change(std::size_t at) override {
    count(inputs_[0].replaced(), -1);
    count(inputs_[0][at], 1);
    const std::size_t bin = inputs_[0][at] & 0xFF;
    return Spot::of(outputs_[0], bin, bins_[bin]);
  }

  std::array<Word, bin_count> bins_{};
};

Problem length(std::size_t n, Bytes bytes = uniform) {
  return {
      n,
      size_label(n),
      double(n),
      0,
      [=](Worker& worker, const Program*) { return std::make_unique<Counting>(worker, n, bytes); },
      0,
      bytes == uniform ? "uniform bytes" : "all-equal bytes"};
}

Workload workload() {
  Workload all{histogram,
               length(1 << 26),
               length(100'000'003, all_equal),
               length(1 << 20),
               {},
               {{"cub::DeviceHistogram", histogram}}};
  for (const Bytes bytes : {uniform, all_equal})
    for (std::size_t n = 1 << 16; n <= 1 << 30; n *= 4) all.sweep.push_back(length(n, bytes));
  return all;
}

}  // namespace

TEST_SUITE("answers/histogram") {
  TEST_CASE("every byte is counted") {
    // The last is long enough for the loop of a grid that fills the card to turn again.
    try_problems(workload(),
                 {length(1031, all_equal), length(0), length(1), length(3), length(15), length(16),
                  length(17), length(255), length(4097), length(8192), length(8193),
                  length(20'000 + random_for(0, 0)() % 10'000), length(70'143, all_equal),
                  length(5'000'011)},
                 {length(50'003)});
  }
}

TEST_SUITE("technique/histogram") {
  TEST_CASE("neither Thrust nor CUB does the work") { require_no_library(); }

  TEST_CASE("the counting is done in shared memory") {
    require_within(
        workload(),
        {{"global_atomics"},
         4096,
         128,
         "too many global atomics",
         "global atomics per 4,096 bytes",
         "The whole card queues at these 256 places. Count in shared memory, and add each block's "
         "counts to the bins once. Launch only enough blocks to fill the card."});
  }

  TEST_CASE("the loads are wide") {
    require_within(workload(), {{"global_load_requests"},
                                4096,
                                40,
                                "narrow loads",
                                "loads by a warp per 4,096 bytes",
                                "A warp that loads a byte for each lane gets only 32 bytes for its "
                                "wait. Load a uint4, and take its 16 bytes apart with shifts."});
  }
}

TEST_SUITE("time/histogram") {
  // This takes seconds, so it is kept for code that is otherwise good.
  TEST_CASE("a block can count past 16 bits") {
    const Workload task = workload();
    const Profile& profile = profile_of(task);
    if (!profile.is_stand_in && profile.call.total("warp_instructions") < 100e6)
      try_problems(workload(), {length(70'000'003, all_equal)}, {});
  }

  TEST_CASE("it is about as fast as the solution") {
    judge_time(workload(),
               "Lanes that want the same bank take turns. Give each lane a bank of its own, load "
               "16 bytes at once, and launch just enough blocks to fill the card.");
  }
}

TEST_SUITE("bench/histogram") {
  TEST_CASE("against CUB") { run_benchmark(workload()); }
}

}  // namespace lab::cases::lesson18
