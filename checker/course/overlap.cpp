// The technique of a pipeline: pinned memory, and copies that overlap with kernels.
#include <fmt/format.h>

#include "course/checking.hpp"

namespace lab::course {
namespace {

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

void Description::check_overlap(double most) const {
  const Workload workload = workload_for(*this);
  const Profile& profile = profile_of(workload);
  const Call& call = profile.call;
  const Problem& problem = profile.problem;
  const double written = Shape(*this, {call.size}).bytes(&Parameter::is_checked);
  for (const Event::Engine engine : {Event::upload, Event::download}) {
    const Stage stage = stage_of(call, engine);
    if (stage.bytes < (engine == Event::upload ? problem.bytes_read : written))
      fail({"technique", "data that is not copied",
            fmt::format("Not all of {}.", engine == Event::upload
                                              ? "the input is copied to the card"
                                              : "the output is copied from the card"),
            "A kernel can reach pinned or managed memory by itself, but this lesson is about "
            "copies that overlap. Copy each chunk to the card, and back."});
    const auto pageable = std::ranges::find(stage.work, true, &Event::pageable);
    if (pageable != stage.work.end())
      fail({"technique", "host memory that is not pinned",
            "This copies ordinary host memory, which the card cannot reach by itself.",
            "The host has to pass it through a pinned buffer of the driver's, so the copy is "
            "slow and holds the host up. Let " +
                allocator + "() use cudaMallocHost.",
            line_of(pageable->site)});
  }

  const std::array us{stage_of(call, Event::upload).us, stage_of(call, Event::compute).us,
                      stage_of(call, Event::download).us};
  const double ratio = call.estimated_us / std::ranges::max(us);
  grading().summarise(
      fmt::format("an estimated {:.2f} times the slowest stage (at most {})", ratio, most));
  if (ratio <= most) return;
  Finding finding{"technique",
                  "too little overlap",
                  fmt::format("Estimated for an H100, the uploads take {:.0f} µs, the kernels "
                              "{:.0f} and the downloads {:.0f}. The call takes {:.0f}: {:.1f} "
                              "times the slowest of them, and the budget is {}.",
                              us[0], us[1], us[2], call.estimated_us, ratio, most),
                  {}};
  explain_no_overlap(call, finding);
  fail(finding);
}

}  // namespace lab::course
