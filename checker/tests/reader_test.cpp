// Seeded property tests of the fat-binary reader and the PTX parser. Damaged input must end in
// ptx::Error or in success, never in anything else. docs/architecture.md says how to run them for
// longer, under the sanitizers.
#include <cstdlib>
#include <random>

#include "config.hpp"
#include "ptx/body.hpp"
#include "ptx/error.hpp"
#include "ptx/fatbin.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "tests/kernels/simulation.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

using Random = std::mt19937;

unsigned rounds() {
  const char* wanted = std::getenv("KERNEL_LAB_FUZZ_ROUNDS");
  return wanted ? std::stoul(wanted) : 3000;
}

std::string nvcc_output(Words flags) {
  const TemporaryFolder folder;
  support::write_file(folder.path() / "k.cu", R"(#include <cstdio>
    __constant__ float weights[3] = {1.5f, -2, 3e9f};
    __device__ __noinline__ int twice(int x) { return 2 * x; }
    __device__ int (*pick[])(int) = {twice, nullptr};
    __device__ const char* text = "a\tb";
    __global__ void __launch_bounds__(64, 1, 4) k(int4* out, double d) {
      extern __shared__ int tile[];
      int own[4] = {1, 2, 3, out->x};
      for (int i = 0; i < out->y; ++i) tile[i] = pick[i](own[i & 3]) + __shfl_xor_sync(~0u, i, 1);
      asm volatile("{ .reg .pred p; .reg .b32 r<2>; setp.lt.s32 p|_, %0, -0x10; @!p mov.b32 r1, 0f3F800000; }" ::"r"(own[0]));
      asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0+16], [%1, {%0, -4}], [%0], %1;"
                   "{ .reg .pred p; .reg .f32 d<4>; elect.sync _|p, -1; cp.async.ca.shared.global [%0], [%1], 4, p;"
                   "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, %1, %1, p, 1, -1, 0, 0; }" ::"r"(own[1]), "l"(out));
      printf("%s %f", text, weights[out->z] * d);
    }
    __global__ void __cluster_dims__(2, 1, 1) pair() {})");
  flags.insert(flags.begin(), {config::nvcc, "k.cu", "-gencode=arch=compute_90a,code=compute_90a",
                               "-lineinfo", "-o", "out"});
  const support::Finished nvcc = support::run({flags, folder.path()});
  REQUIRE_MESSAGE(nvcc.ending.succeeded(), nvcc.output);
  return text_of(folder.path() / "out");
}

// In a buffer of its own, so that the address sanitizer sees a read one past the end.
std::string extract(const std::string& fatbin) {
  const auto bytes = std::as_bytes(std::span(fatbin));
  return ptx::extract_ptx(std::vector(bytes.begin(), bytes.end()));
}

std::size_t parse_whole(const std::string& text) {
  const std::vector exact(text.begin(), text.end());
  std::size_t instructions = 0;
  const ptx::Module module = ptx::parse_module({exact.data(), exact.size()});
  for (const ptx::Function& function : module.functions) {
    const ptx::Body body = ptx::parse_body(function);
    instructions += body.instructions.size();
    // What the simulator relies on.
    for (const ptx::Instruction& instruction : body.instructions) {
      bool in_range =
          instruction.location == ptx::no_location || instruction.location < body.locations.size();
      std::vector<ptx::Operand> operands = instruction.operands;
      for (const ptx::Operand& operand : instruction.operands)
        operands.insert(operands.end(), operand.items.begin(), operand.items.end());
      for (const ptx::Operand& operand : operands)
        in_range &=
            (operand.kind != ptx::Operand::reg || operand.index < body.registers) &&
            (operand.kind != ptx::Operand::variable || operand.index < body.variables.size()) &&
            (operand.kind != ptx::Operand::label || operand.index <= body.instructions.size());
      if (!in_range) FAIL("an index is out of range in:\n", text);
    }
  }
  return instructions;
}

std::string damaged(std::string text, Random& random, std::size_t mostly_before) {
  static const Words scraps{"{",
                            "}",
                            "[",
                            "]",
                            "(",
                            ")",
                            "\"",
                            "/*",
                            "//",
                            "<4000000000>",
                            "[99999999999]",
                            "18446744073709551616",
                            "0x",
                            "0f",
                            "-",
                            "|",
                            "@!",
                            ", {",
                            "::",
                            ".reqnctapercluster 1, 2, 3, 4",
                            ".align 0",
                            ".loc 9 9 9, inlined_at 1 1 1",
                            " = {",
                            std::string(8, '\xFF'),
                            std::string(8, '\0'),
                            std::string(5000, '{'),
                            std::string(5000, '('),
                            std::string(5000, '-')};
  for (unsigned edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
    const std::size_t at =
        random() % (random() % 4 != 0 ? std::min(mostly_before, text.size()) : text.size());
    const std::size_t length = random() % 40;
    const std::string& scrap = scraps[random() % scraps.size()];
    switch (random() % 6) {
      case 0: text[at] = char(random()); break;
      case 1: text.erase(at, length); break;
      case 2: text.insert(at, scrap); break;
      case 3: text.replace(at, scrap.size(), scrap); break;
      case 4: text.insert(at, text.substr(random() % text.size(), length)); break;
      default: text.resize(at);
    }
  }
  return text;
}

template <class Read>
void check_survives(const std::string& whole, std::size_t mostly_before, Read read) {
  unsigned refused = 0;
  for (unsigned seed = 0; seed < rounds(); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    try {
      read(damaged(whole, random, mostly_before));
    } catch (const ptx::Error&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < rounds());
}

}  // namespace

TEST_CASE("every compression of a fat binary gives the same program, and damage is survived") {
  constexpr std::size_t header_bytes = 120;
  const std::size_t instructions = parse_whole(nvcc_output({"-ptx"}));
  REQUIRE(instructions > 50);
  for (const char* flag : {"--no-compress", "-Xfatbin=-compress-all", "--compress-mode=speed"}) {
    const std::string fatbin = nvcc_output({"-fatbin", flag});
    CHECK(parse_whole(extract(fatbin)) == instructions);
    check_survives(fatbin, header_bytes, extract);
  }
}

TEST_CASE("damaged PTX is parsed or refused") {
  for (const Words& flags : {Words{"-ptx"}, Words{"-ptx", "-G"}}) {
    const std::string text = nvcc_output(flags);
    check_survives(text, std::min(text.find(".section"), text.size()), parse_whole);
  }
}

TEST_CASE("a damaged instruction for tensor cores, copies or clusters is decoded or refused") {
  std::vector<Kernel> kernels;
  for (const char* file : {"copies.ptx", "clusters.ptx", "matrices.ptx"})
    std::ranges::copy(kernels_in(file), std::back_inserter(kernels));
  unsigned refusals = 0;
  for (unsigned seed = 0; seed < rounds() / 4; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Kernel kernel = kernels[seed % kernels.size()];
    // Most damage ends in the parser. Another digit, or a word fewer, reaches the decoder.
    for (int edit = 0; edit < 8; ++edit) {
      const std::size_t at =
          kernel.body.find_first_of("0123456789.,", random() % kernel.body.size());
      if (at == std::string::npos) continue;
      if (std::isdigit(kernel.body[at]))
        kernel.body[at] = char('0' + random() % 10);
      else
        kernel.body.erase(at, kernel.body.find_first_of("., ;}]", at + 2) - at);
    }
    try {
      refusals += !Simulation(kernel).launch.program->refusals.empty();
    } catch (const ptx::Error&) {
      continue;
    }
  }
  CHECK(refusals > 0);
}

TEST_CASE("spacing and comments between statements change nothing") {
  const std::string text = nvcc_output({"-ptx"});
  const std::size_t instructions = parse_whole(text);
  const Words fillers{"", " \t", "\r\n", "/* } ; \" */", "// { /*\n"};
  for (unsigned seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::string spaced;
    for (const std::string_view line : support::split_lines(text))
      spaced += std::string(line) + "\n" + fillers[random() % fillers.size()];
    CHECK(parse_whole(spaced) == instructions);
  }
}

}  // namespace lab::tests
