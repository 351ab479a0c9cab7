#include "report/profile.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::report {
namespace {

using judge::KernelProfile;
using protocol::Limit;

constexpr std::size_t row_indent = 14;
constexpr std::size_t lines_shown = 3;
constexpr std::size_t kernels_shown = 12;

std::string duration(double us) {
  return us < 1000 ? fmt::format("{:.1f} µs", us)
                   : support::grouped(std::uint64_t(std::llround(us))) + " µs";
}

double nearness(const judge::Launch& launch, Limit limit) {
  return std::min(1.0, launch.limits.at(std::size_t(limit)) / launch.estimated_us);
}

std::uint64_t blocks_of(const judge::Launch& launch) {
  return std::uint64_t(std::llround(double(launch.blocks) * launch.magnified));
}

std::string shape_text(const judge::Launch& launch) {
  return fmt::format("{} of {}", counted(blocks_of(launch), "block"),
                     counted(launch.threads, "thread"));
}

std::string time_text(const KernelProfile& kernel) {
  std::string time = "an estimated " + duration(kernel.launch.estimated_us);
  if (kernel.count == 1) return time;
  return fmt::format("{} for the slowest of {} launches, and {} for all", time,
                     support::grouped(kernel.count), duration(kernel.total_us));
}

std::string limit_text(const judge::Launch& launch) {
  protocol::Limits limits = launch.limits;
  const Limit first = protocol::tightest(limits);
  limits.at(std::size_t(first)) = 0;
  const Limit second = protocol::tightest(limits);
  return fmt::format(
      "{}, which alone would take {:.0f}% of that time. {} Next comes {}, at {:.0f}%.",
      words_for(first).name, 100 * nearness(launch, first), words_for(first).meaning,
      words_for(second).name, 100 * nearness(launch, second));
}

std::string registers_text(const judge::Launch& launch, bool knows_spills) {
  if (launch.registers == 0) return "not known for this build";
  std::string spills =
      launch.spill_bytes == 0 ? "no spills" : counted(launch.spill_bytes, "byte") + " of spills";
  return fmt::format("{} for each thread, {}", launch.registers,
                     knows_spills ? "and " + spills : "with spills not known for this build");
}

std::string occupancy_text(const judge::Launch& launch, const protocol::CardModel& card) {
  if (launch.resident_blocks == 0)
    return "0%: this card cannot hold even one block, for its " + launch.limiter;
  const std::string cap = launch.limiter == "blocks"    ? "its limit on blocks"
                          : launch.limiter == "threads" ? "its limit on threads"
                                                        : launch.limiter;
  std::string text =
      fmt::format("{:.0f}%: a multiprocessor holds {}, capped by {}", 100 * launch.occupancy,
                  counted(launch.resident_blocks, "block"), cap);
  if (const double filled =
          double(blocks_of(launch)) / (launch.resident_blocks * card.multiprocessors);
      filled < 0.9)
    text += fmt::format(". The grid fills {} of those places",
                        filled < 0.01 ? "under 1%" : fmt::format("only {:.0f}%", 100 * filled));
  return text;
}

std::string gain_text(const judge::Launch& launch, const protocol::Remedy& remedy) {
  return fmt::format("By the same estimate, that would take {}: {:.{}f} times as fast.",
                     duration(remedy.us), launch.estimated_us / remedy.us,
                     launch.estimated_us < 1.2 * remedy.us ? 2 : 1);
}

std::string without_advice(const KernelProfile& kernel) {
  if (protocol::tightest(kernel.launch.limits) == Limit::launch)
    return "Nothing inside this kernel matters much. Give it more work, or merge it with the "
           "kernel before or after it.";
  return kernel.is_librarys ? "This kernel is the library's own."
                            : "The lab sees no one change that would gain 5%.";
}

std::string place_text(const protocol::Location& place, const Style& style) {
  const std::filesystem::path file = place.file;
  return fmt::format("{}:{}", (style.whole_paths ? file : file.filename()).string(), place.line);
}

std::string kernel_text(const KernelProfile& kernel, const judge::CallProfile& profile,
                        const Style& style) {
  const judge::Launch& launch = kernel.launch;
  const std::string name = printable(launch.kernel);
  std::string text = fmt::format(
      "\n{}  {}{}\n", style.colour ? fmt::format(fmt::emphasis::bold, "{}", name) : name,
      shape_text(launch),
      kernel.launched_at ? ", launched at " + printable(place_text(*kernel.launched_at, style))
                         : "");
  const auto row = [&](std::string_view label, const std::string& words) {
    text += fmt::format("  {:<{}}{}\n", label, row_indent - 2,
                        wrap(printable(words), row_indent, style.width));
  };
  const auto code_row = [&](std::string_view label, const std::string& start,
                            const protocol::Location& place) {
    text += fmt::format("  {:<{}}{}{}    {}\n", label, row_indent - 2, start,
                        printable(place_text(place, style)), quote(place.text));
  };
  row("time", time_text(kernel));
  row("limit", limit_text(launch));
  row("registers", registers_text(launch, profile.knows_spills));
  row("occupancy", occupancy_text(launch, profile.card));
  for (std::size_t i = 0; i < std::min(lines_shown, kernel.lines.size()); ++i) {
    const KernelProfile::Line& line = kernel.lines[i];
    code_row(i == 0 ? "costliest" : "",
             fmt::format("{:>2.0f}%  ", 100 * line.us / launch.estimated_us), line.place);
  }
  if (kernel.advice.empty()) {
    row("try", without_advice(kernel));
    return text;
  }
  const KernelProfile::Advice& best = kernel.advice[0];
  const protocol::RemedyWords words = words_for(best.remedy);
  if (best.place) code_row("try", "", *best.place);
  row(best.place ? "" : "try",
      fmt::format("{}\n{}\n{}", words.evidence, words.change, gain_text(launch, best.remedy)));
  return text;
}

// In their own order.
std::vector<const KernelProfile*> slowest(const judge::CallProfile& profile, std::size_t most) {
  std::vector<const KernelProfile*> kernels;
  kernels.reserve(profile.kernels.size());
  for (const KernelProfile& kernel : profile.kernels) kernels.push_back(&kernel);
  std::ranges::stable_sort(kernels, std::greater{}, &KernelProfile::total_us);
  kernels.resize(std::min(kernels.size(), most));
  std::ranges::sort(kernels);
  return kernels;
}

nlohmann::json location_json(const std::optional<protocol::Location>& place) {
  if (!place) return nullptr;
  return {{"file", place->file}, {"line", place->line}, {"text", place->text}};
}

nlohmann::json kernel_json(const KernelProfile& kernel, const judge::CallProfile& profile) {
  const judge::Launch& launch = kernel.launch;
  const Limit limit = protocol::tightest(launch.limits);
  nlohmann::json entry{
      {"kernel", launch.kernel},
      {"blocks", blocks_of(launch)},
      {"threads", launch.threads},
      {"launched_at", location_json(kernel.launched_at)},
      {"launches", kernel.count},
      {"estimated_us", launch.estimated_us},
      {"total_us", kernel.total_us},
      {"limit", words_for(limit).id},
      {"nearness", nearness(launch, limit)},
      {"limits", nlohmann::json::array()},
      {"memory_bytes", launch.memory_bytes},
      {"flops",
       {{"fp32", launch.flops[0]}, {"fp64", launch.flops[1]}, {"tensor", launch.flops[2]}}},
      {"lines", nlohmann::json::array()},
      {"advice", nlohmann::json::array()},
      {"summary",
       {{"time", time_text(kernel)},
        {"limit", limit_text(launch)},
        {"registers", registers_text(launch, profile.knows_spills)},
        {"occupancy", occupancy_text(launch, profile.card)},
        {"gain", kernel.advice.empty() ? without_advice(kernel)
                                       : gain_text(launch, kernel.advice[0].remedy)}}}};
  for (std::size_t i = 0; i < launch.limits.size(); ++i)
    entry["limits"].push_back({{"id", words_for(Limit(i)).id},
                               {"name", words_for(Limit(i)).name},
                               {"us", launch.limits.at(i)}});
  for (const KernelProfile::Line& line :
       std::span(kernel.lines).first(std::min(lines_shown, kernel.lines.size())))
    entry["lines"].push_back({{"location", location_json(line.place)},
                              {"us", line.us},
                              {"limit", words_for(line.limit).id}});
  for (const auto& [remedy, place] : kernel.advice) {
    const protocol::RemedyWords words = words_for(remedy);
    entry["advice"].push_back({{"id", words.id},
                               {"location", location_json(place)},
                               {"evidence", words.evidence},
                               {"change", words.change},
                               {"estimated_us", remedy.us}});
  }
  return entry;
}

}  // namespace

std::string to_text(const judge::CallProfile& profile, const Style& style) {
  if (profile.kernels.empty()) return "No kernel was launched, so there is nothing to profile.\n";
  std::string opening = fmt::format(
      "These are the simulator's estimates for an {}, and no measurements.", profile.card.name);
  if (!profile.problem.empty())
    opening += fmt::format(" At {}, the whole call would take {}.", profile.problem,
                           duration(profile.call_us));
  std::string text = wrap(printable(opening), 0, style.width) + "\n";
  for (const KernelProfile* kernel : slowest(profile, kernels_shown))
    text += kernel_text(*kernel, profile, style);
  if (profile.kernels.size() > kernels_shown)
    text += fmt::format("\nLeft out: {} that took less time. --json has them.\n",
                        counted(profile.kernels.size() - kernels_shown, "kernel"));
  if (profile.launches_left_out != 0)
    text +=
        fmt::format("The program has too many kernels, so {} later launches were not profiled.\n",
                    support::grouped(profile.launches_left_out));
  return text;
}

std::vector<std::string> kernel_lines(const judge::CallProfile& profile) {
  std::vector<std::string> lines;
  for (const KernelProfile& kernel : profile.kernels) {
    const judge::Launch& launch = kernel.launch;
    const Limit limit = protocol::tightest(launch.limits);
    lines.push_back(fmt::format("{}, {}: {}; limit: {} ({:.0f}%); {} registers, occupancy {:.0f}%",
                                launch.kernel, shape_text(launch), time_text(kernel),
                                words_for(limit).name, 100 * nearness(launch, limit),
                                launch.registers, 100 * launch.occupancy));
  }
  if (profile.launches_left_out != 0)
    lines.push_back(fmt::format("{} more launches, of too many kernels to list",
                                support::grouped(profile.launches_left_out)));
  return lines;
}

nlohmann::json profile_json(const judge::CallProfile& profile) {
  const protocol::CardModel& card = profile.card;
  const double cycles = card.clock_mhz * 1e6 * card.multiprocessors;
  constexpr double per_instruction = 2 * 32;
  nlohmann::json whole{
      {"card", card.name},
      {"peak_bytes_per_s", card.memory_bytes_per_cycle * card.clock_mhz * 1e6},
      {"peak_flops_per_s",
       {{"fp32", cycles * per_instruction / card.fp32},
        {"fp64", cycles * per_instruction / card.fp64},
        {"tensor", cycles * 2 * card.wgmma_products_per_cycle}}},
      {"problem", profile.problem.empty() ? nlohmann::json() : nlohmann::json(profile.problem)},
      {"kernels", nlohmann::json::array()}};
  for (const KernelProfile& kernel : profile.kernels)
    whole["kernels"].push_back(kernel_json(kernel, profile));
  return whole;
}

}  // namespace lab::report
