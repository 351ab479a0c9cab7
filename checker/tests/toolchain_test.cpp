// What the lab reads from ptxas, and from the files that it compiles.
#include "support/files.hpp"
#include "tests/support.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/elf_file.hpp"
#include "toolchain/ptxas.hpp"

namespace lab::tests {
namespace {

using toolchain::Callees;
using Frames = std::map<std::string, std::size_t>;

// CUDA 13.0.
constexpr std::string_view optimised_report = R"(ptxas info    : 16 bytes gmem
ptxas info    : Compiling entry function '_Z4callPi' for 'sm_90'
ptxas info    : Function properties for _Z4callPi
    40 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers, used 0 barriers, 240 bytes cumulative stack size
ptxas info    : Compile time = 2.814 ms
ptxas info    : Function properties for _Z4leafi
    200 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'spill' for 'sm_90'
ptxas info    : Function properties for spill
    24 bytes stack frame, 28 bytes spill stores, 36 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 24 bytes cumulative stack size, 36 bytes smem
ptxas info    : Compile time = 39.342 ms
ptxas info    : Compiling entry function '_Z3recPi' for 'sm_90'
ptxas info    : Function properties for _Z3recPi
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers, used 0 barriers
ptxas info    : Compile time = 3.916 ms
ptxas info    : Function properties for _Z3fibi
    120 bytes stack frame, 24 bytes spill stores, 24 bytes spill loads
)";

// With -G, for two cards, in the shorter lines of early CUDA 12.
constexpr std::string_view debug_report = R"(ptxas info    : 0 bytes gmem, 8 bytes cmem[4]
ptxas info    : Compiling entry function 'first' for 'sm_86'
ptxas info    : Function properties for first
    16 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 40 registers, 360 bytes cmem[0]
ptxas info    : 0 bytes gmem
ptxas info    : Function properties for _Z4leafi
    200 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'first' for 'sm_90'
ptxas info    : Function properties for first
    8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 26 registers
ptxas info    : Compiling entry function 'second' for 'sm_90'
ptxas info    : Function properties for second
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers
ptxas info    : Function properties for _Z3fibi
    96 bytes stack frame, 16 bytes spill stores, 16 bytes spill loads
)";

struct SourceFile {
  TemporaryFolder folder;

  toolchain::Compiled compile(std::string_view text,
                              const toolchain::CompileOptions& options = {}) const {
    support::write_file(folder.path() / "file.cu", text);
    return toolchain::compile(folder.path() / "file.cu", options);
  }
};

protocol::Resources resources_of(const toolchain::Compiled& compiled) {
  if (!compiled.program) throw std::runtime_error(compiled.errors.at(0).message);
  const std::string binary = text_of(compiled.program->binary());
  const std::size_t marker = binary.rfind(protocol::resources_marker);
  REQUIRE(marker != std::string::npos);
  return json::parse(binary.substr(marker + protocol::resources_marker.size()));
}

}  // namespace

TEST_CASE("ptxas's report gives each kernel its registers, spills and frames") {
  const auto kernels = toolchain::read_resources(optimised_report, 90, Callees::per_kernel);
  REQUIRE(kernels.size() == 3);
  CHECK(json(kernels.at("spill")) == json(protocol::KernelResources{.registers = 32,
                                                                    .spill_store_bytes = 28,
                                                                    .spill_load_bytes = 36,
                                                                    .frame_bytes = 24,
                                                                    .stack_bytes = 24}));
  CHECK(json(kernels.at("_Z4callPi")) ==
        json(protocol::KernelResources{.registers = 24,
                                       .frame_bytes = 40,
                                       .stack_bytes = 240,
                                       .callee_frame_bytes = {{"_Z4leafi", 200}}}));
  CHECK(json(kernels.at("_Z3recPi")) ==
        json(protocol::KernelResources{.registers = 24, .callee_frame_bytes = {{"_Z3fibi", 120}}}));
}

TEST_CASE(
    "ptxas's report is read for one architecture, and with -G all kernels share its functions") {
  const auto kernels = toolchain::read_resources(debug_report, 90, Callees::shared);
  CHECK(kernels.at("first").registers == 26);
  for (const char* name : {"first", "second"})
    CHECK(kernels.at(name).callee_frame_bytes == Frames{{"_Z3fibi", 96}, {"_Z4leafi", 200}});
  const auto other = toolchain::read_resources(debug_report, 86, Callees::shared);
  CHECK(other.at("first").registers == 40);
  CHECK(other.at("first").callee_frame_bytes.empty());
  CHECK(toolchain::read_resources(debug_report, 80, Callees::shared).empty());
}

TEST_CASE("ptxas's report is taken out from among the errors") {
  const std::string error = "ptxas error   : Entry function 'k' uses too much shared data\n";
  CHECK(toolchain::without_resources(error + std::string(optimised_report) + error) ==
        error + error);
}

TEST_CASE_FIXTURE(SourceFile, "a compiled file ends with the resources of its kernels") {
  constexpr std::string_view text = R"(
    extern "C" __device__ __noinline__ int descend(int n) {
      volatile int kept[64];
      kept[n % 64] = n;
      return n == 0 ? 0 : descend(n - 1) + kept[1];
    }
    extern "C" __global__ void recurse(int* n) { *n = descend(*n); }
    extern "C" __global__ void __launch_bounds__(1024, 2) squeezed(float* x) {
      float held[60];
      for (int i = 0; i < 60; ++i) held[i] = x[i * 99];
      __syncthreads();
      for (int i = 0; i < 60; ++i) x[i] = held[i] * held[59 - i];
    })";
  for (const unsigned card : {0U, 86U}) {
    const protocol::Resources kernels = resources_of(compile(text, {.card = card}));
    CHECK(kernels.at("squeezed").registers == 32);
    CHECK(kernels.at("squeezed").spill_store_bytes > 0);
    CHECK(kernels.at("recurse").callee_frame_bytes.at("descend") >= 256);
  }
  const protocol::Resources debugged = resources_of(compile(text, {.device_debug = true}));
  CHECK(debugged.at("recurse").callee_frame_bytes.at("descend") >= 256);
}

TEST_CASE_FIXTURE(SourceFile,
                  "the assembler's errors are the file's, unless a newer target mends them") {
  const toolchain::Compiled large =
      compile("__global__ void k(int* p) { __shared__ int s[13000]; s[*p] = 1; *p = s[p[1]]; }");
  REQUIRE(large.errors.size() == 1);
  CHECK_SAYS(large.errors[0].message, "too much shared data");

  for (const auto& [card, runs] : {std::pair(75U, false), std::pair(80U, true)}) {
    const toolchain::Compiled newer = compile(R"(__global__ void k(int* p) {
      asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(*p));
    })",
                                              {.card = card});
    CHECK(resources_of(newer).contains("_Z1kPi"));
    CHECK((newer.program && newer.program->runs_on_card()) == runs);
  }
}

TEST_CASE_FIXTURE(SourceFile,
                  "an address has its own line, and those of the calls that inlined it") {
  const std::string text = R"(
    __forceinline__ void inner() { asm(".type mark, @function; mark: nop"); }
    __forceinline__ void outer() { inner(); }
    void whole(const int*, unsigned long) { outer(); }
  )";
  const auto lines_at_mark = [&](const std::string& source) {
    const toolchain::Compiled compiled = compile(source);
    const toolchain::ElfFile file(compiled.program.value().binary());
    CHECK(file.functions_with("whole").contains("whole(int const*, unsigned long)"));
    std::vector<unsigned> lines;
    for (const protocol::SourceLine& at : file.lines_at(file.functions_with("mark").at("mark"))) {
      CHECK(at.first.ends_with("file.cu"));
      lines.push_back(at.second);
    }
    return lines;
  };
  CHECK(lines_at_mark(text) == std::vector<unsigned>{2, 3, 4});
  // libdw would open the file that such a section names.
  CHECK(lines_at_mark(text +
                      R"(asm(".pushsection .gnu_debugaltlink; .asciz \"other\"; .popsection");)")
            .empty());
  CHECK_THROWS_AS(toolchain::ElfFile(folder.path() / "file.cu"), support::CannotJudge);
}

}  // namespace lab::tests
