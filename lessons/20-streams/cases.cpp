#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "common/workload.hpp"

namespace lab::cases::lesson20 {
namespace {

const Function allocate_on_host{"allocate_on_host", "(unsigned int**, unsigned long)",
                                "void allocate_on_host(unsigned** buffer, std::size_t n)"};
const Function process{
    "process", "(unsigned int const*, unsigned int*, unsigned long, unsigned int, unsigned int*)",
    "void process(const unsigned* in, unsigned* out, std::size_t n, unsigned rounds, unsigned* "
    "on_device)"};

constexpr unsigned timed_rounds = 400;    // The kernels then take a little less than the uploads.
constexpr Word distinct_inputs = 10'007;  // So that the host need scramble only these.
constexpr double overlap_allowance = 1.4;

class Pipeline : public Trial {
 public:
  Pipeline(Worker& worker, const Program* program, std::size_t n, unsigned rounds)
      : Trial(worker, n), rounds_(rounds), scrambled_(distinct_inputs) {
    inputs_.emplace_back(worker, "in", host_buffer(program),
                         [](std::uint64_t bits) { return Word(bits % distinct_inputs); });
    outputs_ = {host_buffer(program), worker.allocate("on_device", n * sizeof(Word))};
    for (Word start = 0; start < distinct_inputs; ++start) {
      Word& value = scrambled_[start] = start;
      for (unsigned round = 0; round < rounds; ++round) {
        value = value * 1664525 + 1013904223;
        value ^= value >> 15;
      }
    }
  }

  Arguments arguments() const override {
    return {inputs_[0].buffer().address, outputs_[0].address, size_, rounds_, outputs_[1].address};
  }
  // The technique row looks at what is copied.
  bool is_believable(const Call& /*sampled*/) const override { return true; }

 private:
  Buffer host_buffer(const Program* program) {
    const Shared<std::uint64_t> address(worker_);
    worker_.call(allocate_on_host, {address.address(), size_}, {.size = size_, .program = program});
    const Buffer buffer{address.read(), size_ * sizeof(Word), true};
    if (!worker_.usable()) return buffer;
    // On the simulator, a buffer that the host cannot fill ends the worker, which says why.
    if (buffer.address == 0)
      fail(Row::answers, {"no-answer",
                          "no buffer",
                          "allocate_on_host() leaves *buffer as it was.",
                          "Write the address of the new memory to *buffer.",
                          {},
                          size_});
    return buffer;
  }

  std::optional<Finding> check(const Call& call) override {
    if (auto changed = verify_inputs()) return changed;
    const std::vector<Word> in = inputs_[0].all();
    const std::vector<Word> out = worker_.download<Word>(outputs_[0]);
    for (std::size_t at = 0; at < size_; ++at) {
      if (out[at] == scrambled_[in[at]]) continue;
      Finding finding =
          wrong("a wrong element", fmt::format("out[{}]", at),
                {std::to_string(scrambled_[in[at]]), std::to_string(out[at])}, out[at], call,
                out[at] == in[at]
                    ? Cause{"That is the input itself: it came back without being scrambled.",
                            "Check that the kernel is given this chunk, and all of it."}
                    : Cause{"That is not this element, scrambled once.",
                            "Check that the upload, the kernel and the download of a chunk all use "
                            "the same offset."});
      if (out[at] == Worker::poison_word && call.faults.empty())
        finding.advice =
            "Check the offset and the size of each copy. Sizes are in bytes, and the last chunk "
            "may be shorter.";
      return finding;
    }
    return std::nullopt;
  }

  Spot note_change(std::size_t at) override {
    return Spot::of(outputs_[0], at, scrambled_[inputs_[0][at]]);
  }

  unsigned rounds_;
  std::vector<Word> scrambled_;
};

Problem length(std::size_t n, unsigned rounds) {
  // Each byte counts once, so that a rate can be compared with that of a copy one way.
  return {n, size_label(n), double(n * sizeof(Word)), 0,
          [=](Worker& worker, const Program* program) {
            return std::make_unique<Pipeline>(worker, program, n, rounds);
          }};
}

Workload workload() {
  Workload all{process, length(1 << 25, timed_rounds), length(10'000'003, 3),
               length(1 << 12, timed_rounds)};
  all.on_host = true;
  for (const auto& [rounds, series] :
       {std::pair{timed_rounds, "a light kernel"}, {2 * timed_rounds, "a heavy kernel"}})
    for (std::size_t n = 1 << 20; n <= 1 << 26; n *= 4)
      all.sweep.emplace_back(length(n, rounds)).series = series;
  for (const std::string stage : {"upload", "compute", "download"})
    all.peers.push_back({stage + " alone", {stage, process.parameters, {}}, false});
  return all;
}

struct Stage {
  std::vector<Event> work;
  double us = 0;
  double bytes = 0;
};

Stage stage_of(const Call& call, Event::Engine engine) {
  Stage stage;
  for (const Event& event : call.timeline) {
    if (event.engine != engine) continue;
    stage.work.push_back(event);
    stage.us += event.end_us - event.start_us;
    stage.bytes += event.bytes;
  }
  return stage;
}

// Sets the advice and the line.
void explain_no_overlap(const Call& call, Finding& finding) {
  const Stage uploads = stage_of(call, Event::upload);
  const auto say = [&](const Site& site, const char* advice) {
    finding.advice = advice;
    finding.locations = line_of(site);
  };
  std::set<unsigned> streams;
  double last_queued_us = 0;
  for (const Event& event : call.timeline) {
    if (event.kind == Event::call) continue;
    streams.insert(event.stream);
    if (event.engine == Event::upload) last_queued_us = std::max(last_queued_us, event.queued_us);
  }
  const auto waits = [&](const Event& event) {
    return event.kind == Event::call && event.end_us <= last_queued_us &&
           event.start_us > uploads.work[0].queued_us &&
           (event.name.ends_with("Synchronize") || event.name == "cudaMemcpy" ||
            event.name == "cudaFree");
  };
  const auto in_default_stream = [](const Event& event) {
    return event.kind != Event::call && event.stream == 0;
  };

  if (uploads.work.size() < 6)
    say(uploads.work[0].site,
        "No kernel can start before the first upload ends, and the last download has nothing to "
        "overlap. Cut the work into more chunks.");
  else if (const auto wait = std::ranges::find_if(call.timeline, waits);
           wait != call.timeline.end())
    say(wait->site,
        "The host waits here, so it does not queue the next chunk until this work is done. Let a "
        "stream wait for an event instead, and let the host wait once, at the end.");
  else if (streams.size() == 1)
    say(uploads.work[0].site,
        "All the work is in one stream, and a stream does one thing at a time. Use several.");
  else if (const auto work = std::ranges::find_if(call.timeline, in_default_stream);
           work != call.timeline.end())
    say(work->site,
        "This is in the default stream, which takes turns with all the others. Name a stream: for "
        "a kernel, it is the fourth thing between <<< and >>>.");
  else
    say(uploads.work[0].site,
        "A chunk's upload need not wait for the chunk before it to be computed or downloaded. "
        "Check what shares a stream, and who waits for each event.");
}

}  // namespace

TEST_SUITE("answers/streams") {
  TEST_CASE("every element comes back scrambled") {
    if (auto finding = grading().learner().why_missing(allocate_on_host)) fail(*finding);
    try_problems(workload(),
                 {length(1000, 2), length(1, 1), length(7, 0), length(257, 5), length(65'537, 3),
                  length((1 << 21) + 77, 1)},
                 {length(5003, 2)});
  }

  TEST_CASE("the call returns when its work is done") {
    if (grading().has_faults()) return;
    const Call& call = profile_of(workload()).call;
    double returned_us = 0;
    for (const Event& made : call.events(Event::call))
      returned_us = std::max(returned_us, made.end_us);
    for (const Event& copy : stage_of(call, Event::download).work)
      if (copy.awaited_us > returned_us)
        fail({"stream-order", "a return before the answer is there",
              "process() returns without waiting for this copy, so its caller would read `out` too "
              "soon.",
              "Wait at the end, with cudaStreamSynchronize(). Destroying a stream does not wait "
              "for it.",
              line_of(copy.site)});
  }
}

TEST_SUITE("technique/streams") {
  TEST_CASE("pinned memory is copied to the card and back") {
    const Call& call = profile_of(workload()).call;
    for (const Event::Engine engine : {Event::upload, Event::download}) {
      const Stage stage = stage_of(call, engine);
      if (stage.bytes < double(call.size * sizeof(Word)))
        fail({"technique", "data that is not copied",
              fmt::format("Not all of {}.", engine == Event::upload
                                                ? "`in` is copied to the card"
                                                : "`out` is copied from the card"),
              "A kernel can reach pinned or managed memory by itself, but this lesson is about "
              "copies that overlap. Copy each chunk to `on_device`, and back."});
      const auto pageable = std::ranges::find(stage.work, true, &Event::pageable);
      if (pageable != stage.work.end())
        fail({"technique", "host memory that is not pinned",
              "This copies ordinary host memory, which the card cannot reach by itself.",
              "The host has to pass it through a pinned buffer of the driver's, so the copy is "
              "slow and holds the host up. Let allocate_on_host() use cudaMallocHost.",
              line_of(pageable->site)});
    }
  }

  TEST_CASE("uploads, kernels and downloads overlap") {
    const Call& call = profile_of(workload()).call;
    const std::array us{stage_of(call, Event::upload).us, stage_of(call, Event::compute).us,
                        stage_of(call, Event::download).us};
    const double ratio = call.estimated_us / std::ranges::max(us);
    grading().summarise(fmt::format("an estimated {:.2f} times the slowest stage (at most {})",
                                    ratio, overlap_allowance));
    if (ratio <= overlap_allowance) return;
    Finding finding{"technique",
                    "too little overlap",
                    fmt::format("Estimated for an H100, the uploads take {:.0f} µs, the kernels "
                                "{:.0f} and the downloads {:.0f}. The call takes {:.0f}: {:.1f} "
                                "times the slowest of them, and the budget is {}.",
                                us[0], us[1], us[2], call.estimated_us, ratio, overlap_allowance),
                    {}};
    explain_no_overlap(call, finding);
    fail(finding);
  }
}

TEST_SUITE("time/streams") {
  TEST_CASE("it is about as fast as the solution") {
    judge_time(workload(),
               "Each copy and launch costs some microseconds, so chunks must not be tiny. Try "
               "about a million elements. Look too for cudaMalloc and cudaFree.");
  }
}

TEST_SUITE("bench/streams") {
  TEST_CASE("against each stage alone") { run_benchmark(workload()); }
}

}  // namespace lab::cases::lesson20
