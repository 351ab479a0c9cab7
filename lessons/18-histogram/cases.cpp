#include <fmt/format.h>

#include "course/findings.hpp"
#include "course/lesson.hpp"
#include "support/text.hpp"

namespace lab::course::lesson18 {

constexpr std::size_t bin_count = 256;
const Size n{"n", 0, 1 << 30};

std::optional<protocol::Site> first_memset(const judge::Call& call) {
  for (const judge::Event& event : call.timeline)
    if (event.name.starts_with("cudaMemset")) return event.site;
  return std::nullopt;
}

std::optional<Cause> explain(const Wrong& wrong, Array<unsigned char> /*in*/, std::size_t n) {
  // If the bins before it are right, no fault can have cut the work short.
  if (unsigned(wrong.found) - unsigned(wrong.expected) == judge::Worker::poison_word &&
      (wrong.call.faults.empty() || wrong.at > 0))
    return Cause{
        .what = fmt::format(
            "Nothing sets bins[{}] to 0: it still holds the rubbish that it came with.", wrong.at),
        .advice =
            "Clear all 256 bins before the kernel starts. A memset counts in bytes, and a bin has "
            "four.",
        .where = first_memset(wrong.call),
        .is_certain = true};
  const auto use = wrong.call.inputs.find("in");
  if (use == wrong.call.inputs.end() || 4 * use->second.words_read < n) return std::nullopt;
  double total = 0;
  for (std::size_t bin = 0; bin < bin_count; ++bin) total += wrong.found_at(bin);
  if (total == double(n))
    return Cause{
        "The bins add up to n, so some bytes are in the wrong one.",
        "Check how each byte is taken out of its word. A plain char is negative from 128 up."};
  return Cause{fmt::format("The bins add up to {}, and there are {} bytes.",
                           support::grouped(std::uint64_t(total)), support::grouped(n)),
               "Each byte must be counted once, and each counter added to its bin once. A narrow "
               "counter may have overflowed."};
}

const std::vector<Sides> lengths{{1 << 16}, {1 << 18}, {1 << 20}, {1 << 22},
                                 {1 << 24}, {1 << 26}, {1 << 28}, {1 << 30}};

const auto histogram = lesson<void(const unsigned char*, std::size_t, unsigned*)>(
                           "histogram", input("in", n).opening_with([](std::size_t) { return 7; }),
                           n, output("bins", bin_count))
                           .reference([](auto in, auto /*n*/, auto bins) {
                             for (const unsigned char byte : in) ++bins[byte];
                           })
                           .work(n, "bytes")
                           .first(1031)
                           .timed(1 << 26)
                           .titled("a wrong count")
                           .explain(explain)
                           .peer("cub::DeviceHistogram")
                           .benchmarked({"uniform bytes", lengths})
                           .benchmarked({"all-equal bytes", lengths, Mix::equal});

LAB_CASES("histogram", histogram)

}  // namespace lab::course::lesson18
