#include "judge/profiling.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lab::judge {
namespace {

constexpr std::size_t most_kernels = 200;

std::optional<protocol::Location> own_place(const Site& site, const toolchain::Program& program) {
  const std::vector<protocol::Location> places = program.locate({site});
  return places.empty() ? std::nullopt : std::optional(places[0]);
}

std::vector<KernelProfile::Line> own_lines(const Launch& launch,
                                           const toolchain::Program& program) {
  struct Sum {
    protocol::Location place;
    protocol::Limits us{};
  };
  std::map<std::pair<std::string, unsigned>, Sum> sums;
  for (const Launch::Line& line : launch.lines)
    if (const auto place = line.us > 0 ? own_place(line.site, program) : std::nullopt)
      sums.try_emplace({place->file, place->line}, Sum{*place})
          .first->second.us.at(std::size_t(line.limit)) += line.us;
  std::vector<KernelProfile::Line> lines;
  lines.reserve(sums.size());
  for (const auto& [key, sum] : sums)
    lines.push_back({sum.place, std::accumulate(sum.us.begin(), sum.us.end(), 0.0),
                     protocol::tightest(sum.us)});
  std::ranges::stable_sort(lines, std::greater{}, &KernelProfile::Line::us);
  return lines;
}

}  // namespace

void add_launch(CallProfile& profile, const Launch& launch, const toolchain::Program& program) {
  auto kernel = std::ranges::find_if(profile.kernels, [&](const KernelProfile& other) {
    return other.launch.kernel == launch.kernel &&
           other.launch.site.addresses == launch.site.addresses &&
           other.launch.threads == launch.threads;
  });
  if (kernel == profile.kernels.end()) {
    if (profile.kernels.size() == most_kernels) return void(++profile.launches_left_out);
    kernel = profile.kernels.insert(kernel,
                                    {.launch = {}, .launched_at = own_place(launch.site, program)});
    kernel->is_librarys = launch.library_site && !program.library_called(launch.site).empty();
  }
  ++kernel->count;
  kernel->total_us += launch.estimated_us;
  if (launch.estimated_us <= kernel->launch.estimated_us) return;
  kernel->launch = launch;
  kernel->launch.lines.clear();
  kernel->lines = own_lines(launch, program);
  kernel->advice.clear();
  for (const protocol::Remedy& remedy : launch.remedies) {
    const auto place = own_place(remedy.site, program);
    if (place || !kernel->is_librarys)
      kernel->advice.push_back({remedy, place ? place : kernel->launched_at});
  }
}

CallProfile profile_from(const std::vector<Launch>& launches, const toolchain::Program& program) {
  CallProfile profile;
  for (const Launch& launch : launches) add_launch(profile, launch, program);
  return profile;
}

}  // namespace lab::judge
