#include "course/lesson.hpp"

namespace lab::course::lesson20 {

const Size n{"n", 1, 1 << 26};
// With 400, the kernels take a little less than the uploads.
const Size rounds = setting("rounds", {400, 2, 0, 5});

unsigned scrambled(unsigned value, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    value = value * 1664525 + 1013904223;
    value ^= value >> 15;
  }
  return value;
}

// Plain values are few, and millions of them would take seconds.
unsigned remembered(unsigned value, unsigned rounds) {
  thread_local std::vector<std::array<unsigned, 3>> known(1 << 14);
  auto& [from, with, result] = known[value % known.size()];
  if (from != value || with != rounds) result = scrambled(from = value, with = rounds);
  return result;
}

std::vector<Sides> lengths(std::size_t rounds) {
  return {{1 << 20, rounds}, {1 << 22, rounds}, {1 << 24, rounds}, {1 << 26, rounds}};
}

const auto process =
    lesson<void(const unsigned*, unsigned*, std::size_t, unsigned, unsigned*)>(
        "process", input("in", n).on_host(), output("out", n).on_host(), n, rounds,
        scratch("on_device", n))
        .element([](std::size_t i, auto in, auto /*n*/, auto rounds) {
          return remembered(in[i], rounds);
        })
        .allocated_by("allocate_on_host")
        .allows_libraries()
        .first(1000, 2)
        .first(65'537, 3)
        .first((1 << 21) + 77, 1)
        .affordable(1 << 12)
        .awkward(10'000'003, 1)
        .timed(1 << 25)
        .advice(
            "Check that the upload, the kernel and the download of a chunk all use the same "
            "offset.")
        .explain(
            [](const Wrong& wrong, auto in, auto /*n*/, auto /*rounds*/) -> std::optional<Cause> {
              if (wrong.found != in[wrong.at]) return std::nullopt;
              return Cause{"That is the input itself: it came back without being scrambled.",
                           "Check that the kernel is given this chunk, and all of it."};
            })
        .yardstick("upload alone", "upload")
        .yardstick("compute alone", "compute")
        .yardstick("download alone", "download")
        .benchmarked({"a light kernel", lengths(400)})
        .benchmarked({"a heavy kernel", lengths(800)});

LAB_CASES("streams", process)

TEST_SUITE("technique/streams") {
  TEST_CASE("uploads, kernels and downloads overlap") { process.check_overlap(1.4); }
}

}  // namespace lab::course::lesson20
