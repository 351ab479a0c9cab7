#include "job.hpp"

#include <fmt/format.h>

#include <cstring>

#include "config.hpp"
#include "support/files.hpp"
#include "toolchain/mpi.hpp"

namespace lab::cases::lesson14 {
namespace {

constexpr Limits limits{.seconds = 90, .output_bytes = 1 << 20};
constexpr std::size_t memory_bytes = std::size_t{2} << 30;

Problem problem_with(int rows, unsigned ranks) {
  std::mt19937_64 random = random_for(rows, ranks);
  // The first is the one that the page shows. No two lengths are alike, so none can stand for
  // another.
  const bool is_shown = ranks == 2 && rows == 4;
  Problem problem{
      rows, is_shown ? 3 : int(5 + random() % 3), is_shown ? 2 : int(2 + random() % 3), {}, {}};
  for (float* array : {problem.surface, problem.volume})
    std::generate_n(array, most_floats, [&] { return float(random() % 100'000); });
  return problem;
}

}  // namespace

Site site_of(const Stack& stack, std::string label) {
  return {std::move(label),
          {},
          {stack.offsets, stack.offsets + std::clamp(stack.depth, 0, deepest_stack)}};
}

Job run_job(unsigned ranks, const std::vector<int>& rows) {
  Job job;
  std::string bytes;
  for (const int count : rows) {
    job.problems.push_back({problem_with(count, ranks), std::vector<Outcome>(ranks)});
    bytes.append(reinterpret_cast<const char*>(&job.problems.back().problem), sizeof(Problem));
  }
  const TemporaryFolder folder;
  write_file(folder.path() / problems_file, bytes);

  // nvcc links every program to a CUDA runtime, whether or not it has a kernel.
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  const std::string search = std::filesystem::path(config::simulator).parent_path().string() +
                             (libraries ? std::string(":") + libraries : "");
  const Command program{{grading().learner().binary()},
                        folder.path(),
                        {{"LD_LIBRARY_PATH", search}},
                        false,
                        memory_bytes};
  job.finished = run(find_mpi().on_ranks(program, ranks), limits);

  for (unsigned rank = 0; rank < ranks; ++rank) {
    // The code could leave a link there, to a file that it may not read itself.
    const std::filesystem::path outcome = folder.path() / (outcome_file + std::to_string(rank));
    bytes = is_symlink(outcome) ? "" : read_file(outcome).value_or("");
    bytes.resize(rows.size() * sizeof(Outcome));
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::memcpy(&job.problems[i].by_rank[rank], &bytes[i * sizeof(Outcome)], sizeof(Outcome));
  }
  const Outcome& first = job.problems[0].by_rank[0];
  if (first.state == Outcome::unreached)
    throw CannotJudge(fmt::format("mpirun could not start {} ranks. It says:\n{}", ranks,
                                  job.finished.output.substr(0, 2000)));
  if (first.ranks != int(ranks))
    throw CannotJudge(
        "mpirun and mpicxx belong to different MPIs: each rank finds itself alone. Put one MPI's "
        "folder first on the PATH.");
  return job;
}

}  // namespace lab::cases::lesson14
