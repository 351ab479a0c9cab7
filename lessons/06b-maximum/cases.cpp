#include <fmt/format.h>

#include "course/budgets.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson06b {

const Size n{"n", 1, 1 << 30};
const Size threads = setting("threads", {256, 32, 1024, 64, 512, 128});

const auto maximum =
    lesson<void(const float*, std::size_t, unsigned, float*, float*)>(
        "maximum", input("in", n), n, threads, output("out", 1), scratch("scratch", n / 16 + 4096))
        .reference([](auto in, auto /*n*/, auto /*threads*/, auto out) {
          *out = in[0];
          for (const Real element : in) *out = max(*out, element);
        })
        .timed(1 << 26)
        .reordered(70'001, 32)
        .reordered(70'001, 1024)
        .titled("a wrong maximum")
        .advice(
            "Follow one block through the tree on paper, and then the passes that compare the "
            "blocks' results.");

LAB_CASES("maximum", maximum)

TEST_SUITE("technique/maximum") {
  TEST_CASE("blocks are as large as is asked, and their shared memory grows with them") {
    std::map<std::size_t, double> shared_bytes;
    for (const std::size_t wanted : {32, 1024}) {
      const judge::Call call = maximum.call({100'003, wanted});
      const judge::Launch& launch = cases::largest_launch(call);
      if (launch.threads != wanted)
        fail({.kind = "technique",
              .title = "blocks of another size",
              .message = fmt::format("`threads` is {}, and this launches blocks of {}.", wanted,
                                     launch.threads),
              .advice = "The caller chooses the size of a block. In the kernel, it is blockDim.x.",
              .locations = cases::line_of(launch.site)});
      shared_bytes[wanted] = launch.counters.at("shared_bytes") / double(launch.blocks);
      // A few words for the warps' results are no burden, whatever the block's size.
      if (wanted == 1024 && shared_bytes[32] > 1024 && shared_bytes[32] >= shared_bytes[wanted])
        fail({.kind = "technique",
              .title = "too much shared memory",
              .message = fmt::format("A block of 32 threads takes {} bytes of shared memory, as "
                                     "much as a block of 1,024.",
                                     shared_bytes[32]),
              .advice = "Declare the array `extern __shared__`, with no size, and give its size in "
                        "bytes as the launch's third argument.",
              .locations = cases::line_of(launch.site)});
    }
  }
}

}  // namespace lab::course::lesson06b
