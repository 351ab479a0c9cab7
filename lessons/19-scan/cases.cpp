#include <doctest/doctest.h>
#include <fmt/format.h>

#include <numeric>

#include "common/workload.hpp"
#include "judge/text.hpp"

namespace lab::cases::lesson19 {
namespace {

const Function scan{
    "scan", "(unsigned int const*, unsigned long, unsigned int*, unsigned long long*)",
    "void scan(const unsigned* in, std::size_t n, unsigned* out, unsigned long long* scratch)"};

bool is_multiple(Word found, Word expected) {
  return found != Worker::poison_word && found > expected && expected != 0 && found % expected == 0;
}

std::optional<Site> first_shuffle(const Call& call) {
  for (const Launch& launch : call.launches)
    for (const Launch::Line& line : launch.lines)
      if (line.counters.contains("shuffles")) return line.site;
  return std::nullopt;
}

class Scanning : public Trial {
 public:
  Scanning(Worker& worker, std::size_t n) : Trial(worker, n) {
    // Short inputs can be added up by hand. Long ones use every bit, and their sums wrap round.
    inputs_.emplace_back(worker, "in", n * sizeof(Word), [n](std::uint64_t bits) {
      return Word(n < 20'000 ? 1 + bits % 99 : bits);
    });
    outputs_ = {worker.allocate("out", n * sizeof(Word)),
                worker.allocate("scratch", (n / 64 + 1024) * sizeof(std::uint64_t))};
    inputs_[0].tally([&](Word word, std::size_t times) { total_ += word * times; });
  }

  Arguments arguments() const override {
    return {inputs_[0].buffer().address, size_, outputs_[0].address, outputs_[1].address};
  }

 private:
  std::optional<Finding> check(const Call& call) override {
    std::vector<Word> sums = inputs_[0].all();
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const std::vector<Word> out = worker_.download<Word>(outputs_[0]);
    const std::size_t at = std::ranges::mismatch(sums, out).in1 - sums.begin();
    if (at == size_) return std::nullopt;
    return wrong("a wrong sum", fmt::format("out[{}]", at),
                 {std::to_string(sums[at]), std::to_string(out[at])}, out[at], call,
                 cause(sums, at, out[at], call));
  }

  static Cause cause(const std::vector<Word>& sums, std::size_t at, Word found, const Call& call) {
    const Word expected = sums[at];
    if (found == (at == 0 ? 0 : sums[at - 1]))
      return {fmt::format("That leaves out in[{}] itself.", at),
              "This scan is inclusive: each sum ends with the element at its own place."};
    if (is_multiple(found, expected))
      return {fmt::format("That is exactly {} times the sum.", found / expected),
              "Something is added to itself. A shuffle from before the start of the warp gives a "
              "lane its own value back.",
              first_shuffle(call)};
    const auto end = sums.begin() + std::ptrdiff_t(at);
    if (const auto lost = std::find(sums.begin(), end, expected - found); lost != end)
      return {
          fmt::format("That leaves out the first {} elements.", grouped(lost - sums.begin() + 1)),
          "Each warp and each tile must add the sum of all that lies before it, however far back."};
    return {at == 0 ? "That should be just in[0]."
                    : fmt::format("The {} sums before it are right.", grouped(at)),
            "See what begins at this place: a thread's elements, a warp's or a tile. The sum that "
            "is carried into it is wrong."};
  }

  Spot note_change(std::size_t at) override {
    total_ += inputs_[0][at] - inputs_[0].replaced();
    return Spot::of(outputs_[0], size_ - 1, total_);
  }

  Word total_ = 0;
};

Problem length(std::size_t n) {
  const auto bytes = double(n * sizeof(Word));
  return {n, size_label(n), bytes, bytes,
          [n](Worker& worker, const Program*) { return std::make_unique<Scanning>(worker, n); }};
}

Workload workload() {
  // A block may wait for any other, so a sample of blocks would say nothing.
  Workload all{
      scan, length(1 << 25), length(30'000'003), length(1 << 21), {}, {{"cub::DeviceScan", scan}},
      false};
  for (std::size_t n = 1 << 12; n <= 1 << 28; n *= 4) all.sweep.push_back(length(n));
  return all;
}

}  // namespace

TEST_SUITE("answers/scan") {
  TEST_CASE("every sum is right") {
    std::vector<Problem> problems;
    for (const std::size_t n : {0, 1, 2, 3, 4, 5, 31, 32, 33, 127, 129, 1000, 1024, 1025, 4097,
                                8192, 8193, 16'386, 65'539})
      problems.push_back(length(n));
    // Over 32 tiles, so that a tile that overtakes the others has far to look back.
    try_problems(workload(), problems, {length(560'001 + random_for(0, 0)() % 1000)});
  }
}

TEST_SUITE("technique/scan") {
  TEST_CASE("neither Thrust nor CUB does the work") { require_no_library(); }

  TEST_CASE("each element is read once and written once") {
    const Workload task = workload();
    const Profile& profile = profile_of(task);
    double bytes = 0;
    for (const Event& work : profile.call.timeline) bytes += work.bytes;
    const double each = bytes / double(profile.call.size);
    const std::string figure = fmt::format("{:.1f} bytes of memory for each element", each);
    grading().summarise(figure + " (at most 10)");
    if (each > 10)
      fail({"technique", "more than one pass",
            fmt::format("Your code reads and writes {}; the budget is 10.", figure),
            "One read and one write take 8. Keep a tile in registers until the sum of the tiles "
            "before it is known, and get that by looking back.",
            line_of(profile.call.launches.empty() ? Site{} : profile.call.launches.back().site)});
  }
}

TEST_SUITE("time/scan") {
  TEST_CASE("it is about as fast as the solution") {
    judge_time(workload(),
               "Every tile pays for barriers and a look back, so make tiles large. Load and store "
               "16 bytes at once, with neighbouring lanes at neighbouring addresses.");
  }
}

TEST_SUITE("bench/scan") {
  TEST_CASE("against CUB") { run_benchmark(workload()); }
}

}  // namespace lab::cases::lesson19
