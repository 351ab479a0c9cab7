#include "course/findings.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace lab::cases {

std::mt19937_64 random_for(std::size_t n, unsigned round) {
  const std::uint64_t seed = grading().seed();
  std::seed_seq parts{seed, seed >> 32, std::uint64_t{n}, std::uint64_t{round}};
  return std::mt19937_64(parts);
}

std::vector<Location> line_of(Site site, const std::string& label) {
  site.label = label;
  return grading().learner().locate({site});
}

std::optional<Site> last_write(const Call& call) {
  if (call.launches.empty()) return std::nullopt;
  for (const Launch::Line& line : call.launches.back().lines)
    if (line.counters.contains("global_store_requests") || line.counters.contains("global_atomics"))
      return line.site;
  return call.launches.back().site;
}

std::optional<Site> final_write(Call call) {
  if (!call.launches.empty()) std::ranges::reverse(call.launches.back().lines);
  return last_write(call);
}

double sum_in(const Counters& counters, const std::vector<std::string>& names) {
  double sum = 0;
  for (const std::string& name : names) {
    if (const auto found = counters.find(name); found != counters.end())
      sum += found->second;
    else
      course::require_counter(name);
  }
  return sum;
}

std::vector<Location> costliest_line(const Call& call, const std::vector<std::string>& counters) {
  std::map<std::pair<std::string, unsigned>, std::pair<double, Location>> by_line;
  for (const Launch& launch : call.launches) {
    for (const Launch::Line& line : launch.lines) {
      const double cost = sum_in(line.counters, counters);
      if (cost == 0) continue;
      for (const Location& location : grading().learner().locate({line.site}))
        by_line.try_emplace({location.file, location.line}, 0, location).first->second.first +=
            cost;
    }
  }
  const auto most =
      std::ranges::max_element(by_line, {}, [](const auto& entry) { return entry.second.first; });
  return most == by_line.end() ? std::vector<Location>{} : std::vector{most->second.second};
}

void require_no_library() {
  for (const Call& call : grading().calls())
    for (const Launch& launch : call.launches)
      if (launch.library_site)
        fail({"library", "Thrust or CUB does the work", "This line runs code from Thrust or CUB.",
              "That is the right choice in a real program, but these lessons are about what is "
              "inside it. Write the kernel yourself.",
              line_of(*launch.library_site)});
}

Finding no_answer(std::optional<std::size_t> n) {
  return {"no-answer", "no answer", "The fault below stops the code before it has one.", {}, {}, n};
}

Finding changed_input(const std::string& input, std::size_t n, const std::optional<Site>& where) {
  return {.kind = "changed-input",
          .title = "the input was changed",
          .message = fmt::format(
              "The code writes to `{}`, which belongs to the caller and is const.", input),
          .advice = "Write only to the output, to shared memory, and to any scratch space.",
          .locations = where ? line_of(*where) : std::vector<Location>{},
          .size = n};
}

Finding work_on_host(const std::string& title, const std::string& input, std::size_t n,
                     const Site& copy) {
  return {.kind = "host-sum",
          .title = title,
          .message =
              fmt::format("This copies data to the host, and no kernel reads all of `{}`.", input),
          .advice = "The lesson is to get the answer from a kernel.",
          .locations = line_of(copy),
          .size = n};
}

Finding unwritten(const std::string& name, std::size_t at, const Call& call) {
  Finding finding{"wrong-answer",
                  "elements that no thread writes",
                  fmt::format("Nothing writes {}[{}].", name, at),
                  {}};
  if (call.launches.empty()) {
    if (call.faults.empty())
      finding.advice = "Check that the kernel is launched, as kernel<<<blocks, threads>>>(...).";
    return finding;
  }
  const Launch& launch = call.launches.back();
  const std::size_t threads = launch.blocks * launch.threads;
  finding.locations = line_of(launch.site);
  if (threads == at) {
    finding.message = fmt::format(
        "This starts {} block{} of {} threads, so only {} of the {} elements get a thread.",
        grouped(launch.blocks), launch.blocks == 1 ? "" : "s", launch.threads, grouped(threads),
        grouped(call.size));
    finding.advice =
        "Dividing whole numbers rounds down. The elements that are left over need a block too.";
  } else {
    finding.advice =
        "Check the kernel's index and the test on it. threadIdx.x starts again from 0 in every "
        "block, so a "
        "thread's place in the whole grid is blockIdx.x * blockDim.x + threadIdx.x.";
  }
  return finding;
}

void require_alive(const Worker& worker, std::optional<std::size_t> n) {
  if (!worker.usable()) fail(Row::answers, no_answer(n));
}

void require_no_leak(const Call& call, const std::string& advice) {
  if (call.kept.empty()) return;
  fail(Row::faults, {"leak", "a leak of device memory",
                     fmt::format("The call returns without freeing these {} bytes.",
                                 grouped(call.kept[0].bytes)),
                     advice, line_of(call.kept[0].site, "allocated here")});
}

bool allocates_or_frees(const Event& call) {
  return call.name.starts_with("cudaMalloc") || call.name.starts_with("cudaFree") ||
         call.name == "cudaHostAlloc";
}

std::optional<Event> allocation_in(const Call& call) {
  const bool has_pool = std::ranges::any_of(grading().calls(), [](const Call& earlier) {
    return std::ranges::count(earlier.timeline, "cudaMemPoolSetAttribute", &Event::name) != 0;
  });
  for (const Event& made : call.events(Event::call))
    if (allocates_or_frees(made) && !(made.name.ends_with("Async") && has_pool)) return made;
  return std::nullopt;
}

std::string error_name(int code) {
  switch (code) {
    case success: return "cudaSuccess";
    case invalid_value: return "cudaErrorInvalidValue";
    case memory_allocation: return "cudaErrorMemoryAllocation";
    case invalid_configuration: return "cudaErrorInvalidConfiguration";
    case invalid_device: return "cudaErrorInvalidDevice";
    case illegal_address: return "cudaErrorIllegalAddress";
    case launch_out_of_resources: return "cudaErrorLaunchOutOfResources";
    case launch_failure: return "cudaErrorLaunchFailure";
    case unknown: return "cudaErrorUnknown";
    default: return fmt::format("error {}", code);
  }
}

}  // namespace lab::cases
