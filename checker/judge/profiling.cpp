#include "judge/profiling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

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

protocol::CardModel read_card_model(const std::filesystem::path& file) {
  const auto refuse = [&](const std::string& why) {
    return support::UsageError(
        fmt::format("{} describes no card: {}. ./lab calibrate writes such a file.",
                    support::shown_path(file), why));
  };
  constexpr std::uintmax_t largest = 1 << 20;
  std::error_code error;
  if (const std::uintmax_t size = file_size(file, error); error || size > largest)
    throw refuse(error ? "it cannot be read" : "it is too large");
  const auto figures = nlohmann::json::parse(
      support::normalise_source(support::read_file(file).value_or("")), nullptr, false);
  if (!figures.is_object()) throw refuse("it is no JSON object");
  if (!figures.contains("format") || figures["format"] != 1)
    throw refuse("its \"format\" is not 1");
  protocol::CardModel card;
  protocol::for_each_field(card, [&]<class T>(const std::string& name, T& member) {
    const auto figure = figures.find(name);
    if (figure == figures.end()) throw refuse(fmt::format("it lacks \"{}\"", name));
    if (std::is_same_v<T, double> ? !figure->is_number() || *figure <= 0 || *figure > 1e10
                                  : !figure->is_string())
      throw refuse(
          fmt::format("\"{}\" is not {}", name,
                      std::is_same_v<T, double> ? "a number above 0 and up to 1e10" : "text"));
    figure->get_to(member);
  });
  const auto require_within = [&](const char* name, double least, double most) {
    if (figures[name] < least || figures[name] > most)
      throw refuse(fmt::format("\"{}\" is not from {} to {}", name, least, most));
  };
  require_within("multiprocessors", 1, 4096);
  require_within("threads_per_multiprocessor", 1024, 65536);
  require_within("blocks_per_multiprocessor", 1, 1024);
  require_within("shared_per_multiprocessor", 16384, 1 << 24);
  return card;
}

}  // namespace lab::judge
