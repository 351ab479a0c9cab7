#include <fmt/format.h>

#include "course/findings.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson37 {

using namespace cases;

constexpr unsigned most_cards = 4;
const Size rows{"rows", 1, 100'000};
const Size columns{"columns", 1, 100'000};
const Size steps = setting("steps", {3, 1, 2, 4});
const Size cards = setting("cards", {most_cards, 1, 2, 3});

void solve(Array<unsigned> in, Results<unsigned> out, std::size_t rows, std::size_t columns,
           std::size_t steps, std::size_t /*cards*/) {
  const std::size_t pitch = columns + 2;
  const auto place = [&](std::size_t i) { return (i / columns + 1) * pitch + i % columns + 1; };
  std::vector<unsigned> plate((rows + 2) * pitch);
  for (std::size_t i = 0; i < in.size(); ++i) plate[place(i)] = in[i];
  for (std::vector<unsigned> next = plate; steps-- > 0; plate.swap(next))
    for (std::size_t row = 1; row <= rows; ++row)
      for (std::size_t at = row * pitch + 1; at <= row * pitch + columns; ++at)
        next[at] = (4 * plate[at] + plate[at - 1] + plate[at + 1] + plate[at - pitch] +
                    plate[at + pitch]) /
                   8;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = plate[place(i)];
}

const auto diffuse =
    lesson<void(const unsigned*, unsigned*, unsigned, unsigned, unsigned, unsigned)>(
        "diffuse", input("in", rows* columns, {.most = (1 << 28) - 1}).on_host(),
        output("out", rows* columns).on_host(), rows, columns, steps, cards)
        .reference(solve)
        .allocated_by("allocate_plate")
        .on_cards(most_cards)
        .at_most(rows * columns, 1 << 22)
        .first(8, 8, 2, 2)
        .first(5, 40, 4, 4)
        .first(9, 40, 100, 4)
        .affordable(256, 256, 3, 2)
        .awkward(515, 1027, 2, 3)
        .titled("a wrong cell")
        .advice(
            "If its row is near the end of a strip, check which row goes to which halo, and that "
            "both are in the grid that the step has just written.");

// Few rows, as wide as a million cells, so that a row's journey is no small part of a step.
const Call& wide_call() {
  return grading().shared<Call>([] { return diffuse.call({64, 256, 12, most_cards}, 4096); });
}

std::vector<Event> work_of(const Call& call, const std::function<bool(const Event&)>& is_wanted) {
  std::vector<Event> chosen;
  std::ranges::copy_if(call.timeline, std::back_inserter(chosen), is_wanted);
  return chosen;
}

bool has_called(std::string_view start) {
  return std::ranges::any_of(grading().calls(), [&](const Call& call) {
    return std::ranges::any_of(call.timeline,
                               [&](const Event& made) { return made.name.starts_with(start); });
  });
}

void explain_idling(const Call& call, const std::vector<Event>& copies, Finding& finding) {
  const auto say = [&](const Event& event, const char* advice) {
    finding.advice = advice;
    finding.locations = line_of(event.site);
  };
  const std::vector<Event> kernels = call.events(Event::kernel);
  const auto [first, last] = std::ranges::minmax(kernels, {}, &Event::queued_us);
  const auto waits =
      work_of(call, [from = first.queued_us, to = last.queued_us](const Event& made) {
        return made.kind == Event::call && made.start_us > from && made.end_us < to &&
               (made.name.ends_with("Synchronize") || made.name == "cudaMemcpy" ||
                made.name == "cudaMemcpyPeer" || made.name == "cudaFree");
      });
  if (!waits.empty() && waits.back().name.starts_with("cudaMemcpy"))
    say(waits.back(),
        "A copy that names no stream takes turns with the cards' other work. Work out "
        "each strip's first and last row in a stream of their own, and send them in that stream "
        "with "
        "cudaMemcpyPeerAsync, while another stream works out the rest.");
  else if (!waits.empty())
    say(waits.back(),
        "The host waits here, and queues nothing meanwhile. Let streams wait for events "
        "instead, and let the host wait once, at the end.");
  else if (!copies.empty() && !has_called("cudaDeviceEnablePeerAccess"))
    say(copies[0],
        "No card has access to another, so this copy goes through the host, which is many "
        "times slower. Call cudaDeviceEnablePeerAccess for each neighbour.");
  else
    say(copies.empty() ? kernels[0] : copies[0],
        "In each step, queue a strip's first and last row before its middle, and let no copy share "
        "a stream with the middle or wait for it. A card should wait only for work of the step "
        "before: a wait goes by the event's latest record, so record all of them before queueing "
        "any of the next step.");
}

LAB_CASES("cards", diffuse)

TEST_SUITE("faults/cards") {
  TEST_CASE("the host waits for every card") {
    const Call call = diffuse.call({16, 16, 2, most_cards});
    double returned_us = 0;
    for (const Event& made : call.events(Event::call))
      returned_us = std::max(returned_us, made.end_us);
    for (const Event& work : call.timeline)
      if (work.kind != Event::call && work.awaited_us > returned_us)
        fail({"stream-order", "a return before the cards have finished",
              fmt::format("diffuse() returns without waiting for this work on card {}.", work.card),
              "cudaDeviceSynchronize() waits for the current card alone, so call it for each. A "
              "cudaMemcpy to managed memory may return before it is done.",
              line_of(work.site)});
  }
}

TEST_SUITE("technique/cards") {
  TEST_CASE("the cards share the work, and do not wait for their halos") {
    constexpr double most_share = 0.4;
    constexpr double most_idle = 0.15;
    const Call& call = wide_call();
    const std::vector<Event> kernels = call.events(Event::kernel);
    if (kernels.empty())
      fail({"technique", "the work is done on the host", "No kernel runs.",
            "Let each card work out a strip."});
    std::array<double, most_cards> busy_us{};
    double total_us = 0;
    for (const Event& kernel : kernels) {
      busy_us.at(kernel.card) += kernel.end_us - kernel.start_us;
      total_us += kernel.end_us - kernel.start_us;
    }
    const auto* busiest = std::ranges::max_element(busy_us);
    const auto card = int(busiest - busy_us.begin());
    if (*busiest > most_share * total_us)
      fail({"technique", "work that is not shared",
            fmt::format("With four cards, card {} does {:.0f}% of the work; the budget is {:.0f}%.",
                        card, 100 * *busiest / total_us, 100 * most_share),
            "A kernel runs on the current card, whoever's memory it is given. Give each card an "
            "equal strip, and call cudaSetDevice before launching its kernels.",
            line_of(std::ranges::find(kernels, card, &Event::card)->site)});

    const std::vector<Event> copies = work_of(call, &Event::between_cards);
    // A kernel that writes straight into its neighbour's halo needs no copy.
    if (copies.empty() && !has_called("cudaDeviceEnablePeerAccess"))
      fail({"technique", "rows that do not go from card to card",
            "Nothing is copied from one card's memory to another's, and none has access to "
            "another's.",
            "Cards that share managed or pinned memory at every step spend their time moving it. "
            "Keep "
            "each strip in its card's own memory, and send the edges with cudaMemcpyPeerAsync."});

    // From when the last card begins, so that dealing out the strips is left out.
    double span_us = 0;
    const double all_begun_us = [&] {
      std::array<double, most_cards> begun_us{};
      for (const Event& kernel : kernels)
        if (begun_us.at(kernel.card) == 0) begun_us.at(kernel.card) = kernel.start_us;
      return std::ranges::max(begun_us);
    }();
    for (const Event& kernel : kernels) span_us = std::max(span_us, kernel.end_us - all_begun_us);
    const double idle = std::max(0.0, 1 - *busiest / span_us);
    grading().summarise(fmt::format(
        "four cards share the work, and idle for an estimated {:.0f}% of it (at most {:.0f}%)",
        100 * idle, 100 * most_idle));
    if (idle <= most_idle) return;
    Finding finding{
        "technique",
        "too little overlap",
        fmt::format("Estimated for four H100s, 12 steps take {:.0f} µs, and even the busiest card "
                    "runs no kernel for {:.0f}% of that; the budget is {:.0f}%.",
                    span_us, 100 * idle, 100 * most_idle),
        {}};
    explain_idling(call, copies, finding);
    fail(finding);
  }
}

}  // namespace lab::course::lesson37
