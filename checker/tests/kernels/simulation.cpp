#include "tests/kernels/simulation.hpp"

#include <fmt/format.h>

#include <regex>

#include "analyses/checks.hpp"
#include "support/text.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

constexpr std::size_t dynamic_shared_bytes = 1024;

std::string prologue() {
  std::string text = R"(
    .version 8.0 .target sm_75 .address_size 64 .file 1 "kernel.ptx"
    .global .align 16 .b32 data[256]; .global .align 16 .b32 flag[8];
    .extern .shared .align 16 .b8 first[]; .extern .shared .align 16 .b8 second[];
    .visible .entry kernel() {
    .shared .align 16 .b32 tile[128]; .shared .align 16 .b32 ready[4];
    .reg .b32 %t, %b, %v, %r<8>; .reg .b64 %own, %rd<8>; .reg .f32 %f<8>; .reg .pred %p, %q;
    mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %v, 0;
    mul.wide.u32 %own, %t, 4; add.s64 %own, %own, data;
    shr.u32 %r0, %t, 5;
    .reg .b32 %cell; mad.lo.u32 %cell, %t, 4, tile;
    .reg .b64 %descriptor; shr.u64 %descriptor, tile, 4; or.b64 %descriptor, %descriptor, 0x1000080000;
  )";
  for (const unsigned block : {0, 1, 2}) {
    text += fmt::format(".reg .pred %b{0}; setp.eq.u32 %b{0}, %b, {0};\n", block);
    text += fmt::format(".reg .pred %w{0}; setp.eq.u32 %w{0}, %r0, {0};\n", block);
    for (const unsigned thread : {0, 1, 2, 32, 33, 64})
      text += fmt::format(".reg .pred %b{0}t{1}; setp.eq.and.u32 %b{0}t{1}, %t, {1}, %b{0};\n",
                          block, thread);
  }
  return text;
}

std::string spelt_out(std::string line) {
  static const std::vector<std::pair<std::regex, std::string>> short_forms{
      {std::regex(R"(await (\d): ([^;]*);)"),
       "until ne 0: mbarrier.try_wait.parity.shared.b64 %v, $2, $1;"},
      {std::regex("bulk.load"),
       "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"},
      {std::regex("bulk.store"), "cp.async.bulk.global.shared::cta.bulk_group"},
      {std::regex("prepare;"),
       "mov.f32 %f0, 0.; mov.f32 %f1, 0.; mov.f32 %f2, 0.; mov.f32 %f3, 0.; "
       "wgmma.fence.sync.aligned;"},
      {std::regex("product;"),
       "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, "
       "{%r4, %r5, %r6, %r7}, %descriptor, 1, 1, 1, 0;"}};
  if (std::ranges::none_of(std::array{"await", "bulk", "prepare", "product"},
                           [&](const char* word) { return line.find(word) != std::string::npos; }))
    return line;
  for (const auto& [form, text] : short_forms) line = std::regex_replace(line, form, text);
  return line;
}

std::string ptx_of(const Kernel& kernel) {
  static const std::regex loop(R"((?:@(%\w+) +)?until (\w+) (\w+): ([^;]*;))");
  std::string text = prologue();
  unsigned number = kernel.first_line;
  for (const std::string_view whole : support::split_lines(kernel.body)) {
    std::string line = spelt_out(std::string(whole));
    if (std::smatch match;
        line.find("until") != std::string::npos && std::regex_search(line, match, loop))
      line = fmt::format("{{ {} again: {} setp.{}.u32 %q, %v, {}; @!%q bra again; past: }}",
                         match[1].matched ? "@!" + match.str(1) + " bra past;" : "", match.str(4),
                         match.str(2), match.str(3));
    text += fmt::format(".loc 1 {} 0\n{}\n", number++, line);
  }
  return text + "}";
}

}  // namespace

std::vector<Kernel> kernels_in(const std::string& file_name) {
  static const std::regex heading(R"(// == (.*?)(?: <<<(\d+), (\d+)(?:, (\d+))?>>>)?)");
  const std::string text = text_of(root() / "checker/tests/kernels" / file_name);
  std::vector<Kernel> kernels;
  unsigned number = 0;
  for (const std::string_view whole : support::split_lines(text)) {
    const std::string line(whole);
    ++number;
    if (std::smatch match; std::regex_match(line, match, heading)) {
      kernels.push_back({.name = match[1], .body = {}, .first_line = number + 1});
      if (match[2].matched) {
        kernels.back().blocks = std::stoi(match[2]);
        kernels.back().threads = std::stoi(match[3]);
        if (match[4].matched) kernels.back().cluster = std::stoi(match[4]);
      }
    } else if (!kernels.empty()) {
      kernels.back().body += line + "\n";
    }
  }
  return kernels;
}

Simulation::Simulation(const Kernel& kernel, const protocol::Resources& resources)
    : image(ptx::parse_module(ptx_of(kernel)), machine.memory, resources),
      diagnostics([this](const protocol::Diagnostic& diagnostic, const analyses::RacingPair*) {
        found.push_back(diagnostic);
      }) {
  machine.print = [](std::string_view) {};
  launch.program = &image.kernel("kernel", machine.stack_limit);
  launch.grid.x = kernel.blocks;
  launch.cluster.x = kernel.cluster;
  launch.block.x = kernel.threads;
  launch.dynamic_shared = dynamic_shared_bytes;
  launch.budget.without_progress = 1'000'000;
}

void Simulation::add_all_checks() {
  checks_ = analyses::kernel_checks(diagnostics, false);
  for (const auto& check : checks_) machine.observers.push_back(check.get());
}

}  // namespace lab::tests
