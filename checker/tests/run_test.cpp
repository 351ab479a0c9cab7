// ./lab run, on programs with and without mistakes.
#include <regex>
#include <set>
#include <sstream>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

std::set<unsigned> lines_named(const Result& result, const std::string& kind,
                               const std::string& list = "findings") {
  std::set<unsigned> lines;
  for (const json& finding : result.report.at(list))
    if (finding.at("kind") == kind)
      for (const json& location : finding.at("locations"))
        lines.insert(location.at("line").get<unsigned>());
  return lines;
}

std::set<unsigned> lines_marked(const std::string& source, std::size_t from = 0,
                                std::size_t to = std::string::npos) {
  std::set<unsigned> lines;
  for (std::size_t at = source.find("// FAULT", from); at < to;
       at = source.find("// FAULT", at + 1))
    lines.insert(unsigned(std::count(source.begin(), source.begin() + std::ptrdiff_t(at), '\n')) +
                 1);
  return lines;
}

Result run_text(const std::string& text, Words options = {}) {
  const TemporaryFolder folder;
  support::write_file(folder.path() / "program.cu", text);
  return run_program(folder.path() / "program.cu", std::move(options));
}

void check_refused(const std::string& text, const std::string& words) {
  const Result result = run_text(text);
  INFO(result.text);
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, words);
  CHECK(result.report.at("findings").empty());
}

}  // namespace

TEST_CASE("each mistake from the wild is found at its line, and its mended form is clean") {
  const std::string index = text_of(programs() / "mistakes/index.tsv");
  const std::vector<std::string_view> rows = support::split_lines(index);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    std::istringstream fields{std::string(row)};
    std::array<std::string, 4> columns;
    for (std::string& column : columns) std::getline(fields, column, '\t');
    const auto& [name, kind, gets, advice] = columns;
    const fs::path file = programs() / "mistakes" / (name + ".cu");
    INFO(columns[0]);
    const Result mended = run_program(file, {"-DFIXED"});
    CHECK_MESSAGE(mended.status == 0, mended.text);
    CHECK(mended.output == text_of(programs() / "mistakes" / (name + ".out")));
    if (kind == "none") continue;
    CHECK_MESSAGE(mended.report.at("notes").empty(), mended.text);

    const Result faulty = run_program(file);
    INFO(faulty.text);
    CHECK(faulty.report.at("findings").empty() == (gets != "findings"));
    // A note changes no status, so that is then the program's own.
    CHECK(faulty.status == (gets == "findings" || kind == "wrong-result" ? 1 : 0));
    if (kind == "wrong-result") CHECK(faulty.output != mended.output);
    if (gets == "nothing") continue;
    const std::set<unsigned> marked = lines_marked(text_of(file));
    CHECK(std::ranges::any_of(lines_named(faulty, kind, gets),
                              [&](unsigned line) { return marked.contains(line); }));
    if (!advice.empty())
      CHECK_SAYS(faulty.report.at(gets).at(0).at("advice").get<std::string>(), advice);
  }
}

TEST_CASE("mistakes with streams, buffers and the heap name every line that has a part in them") {
  const fs::path file = programs() / "faults.cu";
  const std::string source = text_of(file);
  const std::regex start(R"(void (\w+)\(Things& \S+\) \{ +// ([\w-]+)(?:: (.*))?)");
  std::size_t from = source.find("void managed_read");
  unsigned cases = 0;
  for (std::sregex_iterator match(source.begin(), source.end(), start), end; match != end;
       ++match, ++cases) {
    const std::size_t to = source.find("\n}\n", std::size_t(match->position()));
    const Result faulty = run_program(file, {"--", match->str(1)});
    INFO(match->str(1), "\n", faulty.text);
    const bool is_note = match->str(2) == "wrong-result";
    CHECK(faulty.status == (is_note ? 0 : 1));
    CHECK(faulty.report.at("findings").size() + faulty.report.at("notes").size() == 1);
    CHECK(std::ranges::includes(lines_named(faulty, match->str(2), is_note ? "notes" : "findings"),
                                lines_marked(source, std::exchange(from, to), to)));
    CHECK_SAYS(faulty.text, match->str(3));
    const Result mended = run_program(file, {"--", match->str(1), "fixed"});
    CHECK_MESSAGE(mended.status == 0, mended.text);
    CHECK_MESSAGE(mended.report.at("notes").empty(), mended.text);
  }
  CHECK(cases == 54);
}

TEST_CASE("the runtime keeps its manual's promises") {
  const Result kept = run_program(programs() / "promises.cu");
  CHECK_MESSAGE(kept.status == 0, kept.text);
  CHECK(kept.output == "0 broken\n");
  const Result refused = run_program(programs() / "promises.cu", {"--", "refusals"});
  CHECK(refused.output == "0 broken\n");
  CHECK(refused.report.at("findings").size() == 29);
  CHECK_SAYS(refused.text, "That is enough for 512 threads, and the launch asks for 513");
  CHECK(run_program(programs() / "promises.cu", {"--", "blocking"}).output == "0 broken\n");

  const json& launches = kept.report.at("launches");
  const auto stir = std::ranges::find_if(
      launches, [](const json& launch) { return launch.at("kernel") == "stir"; });
  REQUIRE(stir != launches.end());
  CHECK(stir->at("registers") > 96);
  CHECK(stir->at("spill_bytes") == 0);
  CHECK(stir->at("occupancy") == 0.25);
  CHECK(stir->at("limiter") == "registers");
}

TEST_CASE("a lesson shows a clue only beside a wrong answer") {
  const std::string solution = text_of(root() / "solutions/18-histogram/lesson18.cu");
  const Result wrong = check_text("18", replaced(solution, "(bins, 0,", "(bins, 513,"));
  CHECK(wrong.row("answers") == "failed");
  CHECK(wrong.report.at("notes").at(0).at("id") == "memset-value-too-wide");
  const Result right = check_text("18", replaced(solution, "(bins, 0,", "(bins, 256,"));
  CHECK_MESSAGE(right.status == 0, right.text);
  CHECK(right.report.at("notes").empty());
}

TEST_CASE("nonsense in the report is a finding, whatever its shape") {
  const std::string program = R"(#include <cstdio>
    int main(int, char** argv) { dprintf(3, "%s\n", argv[1]); })";
  const TemporaryFolder folder;
  support::write_file(folder.path() / "program.cu", program);
  for (const char* line : {"passed", "[]", R"({"launch":{}})",
                           R"({"diagnostic":{"id":255,"advice":0,"arguments":{},"sites":[]}})",
                           R"({"diagnostic":{"id":0,"advice":0,"arguments":{},"sites":[]}})"}) {
    const Result result = run_program(folder.path() / "program.cu", {"--", line});
    CHECK_MESSAGE(result.titles() == Words{"interference with the lab"}, line);
  }
}

TEST_CASE("a -G build has the same findings, at the same lines") {
  for (const char* name : {"ok-atomic-cas-float-max.cu", "ok-last-block-reduction.cu"}) {
    const Result result = run_program(programs() / "mistakes" / name, {"-G"});
    CHECK_MESSAGE(result.status == 0, result.text);
  }
  const fs::path file = programs() / "mistakes/histogram-not-atomic.cu";
  CHECK(lines_named(run_program(file, {"-G"}), "race") == lines_named(run_program(file), "race"));
  const Result nested = run_text(
      "__global__ void k(int* p) {\n  atomicAdd(p, 1);\n}\n"
      "__device__ float x;\n__global__ void loss() { x = -logf(x); }\n"
      "int main() { loss<<<1, 1>>>(); k<<<1, 1>>>(nullptr); }\n",
      {"-G"});
  CHECK(lines_named(nested, "invalid-pointer") == std::set{2U});
  CHECK_SAYS(nested.text, "from logf(0)");
}

TEST_CASE("padding and the rest of a bit field's word are not unset values") {
  const std::string program = R"(struct Item { unsigned a : 3, b : 9; char c; double d; };
    __global__ void set(Item* items) {
      Item item;
      item.a = threadIdx.x, item.b = 3, item.c = 1, item.d = 2;
      if (SET) items[threadIdx.x] = item;
    }
    __global__ void copy(Item* to, const Item* from) { to[threadIdx.x] = from[threadIdx.x]; }
    int main() {
      Item *items, host[32];
      cudaMalloc(&items, 2 * sizeof host);
      set<<<1, 32>>>(items);
      copy<<<1, 32>>>(items + 32, items);
      cudaMemcpy(host, items + 32, sizeof host, cudaMemcpyDeviceToHost);
      return cudaFree(items);
    })";
  for (const Words& options : {Words{"-DSET=1"}, Words{"-DSET=1", "-G"}}) {
    const Result result = run_text(program, options);
    CHECK_MESSAGE(result.status == 0, result.text);
  }
  CHECK(lines_named(run_text(program, {"-DSET=0"}), "uninitialized").contains(7));
}

TEST_CASE("Thrust and CUB give right results and no findings") {
  const Result result = run_program(programs() / "libraries.cu");
  CHECK_MESSAGE(result.status == 0, result.text);
  CHECK(result.output == "0 wrong\n");
}

TEST_CASE("the program has its own output, arguments, macros, headers and status") {
  const TemporaryFolder folder;
  fs::create_directory(folder.path() / "my $(headers)");
  support::write_file(folder.path() / "my $(headers)/seven.h", "constexpr int seven = 7;\n");
  const Result result =
      run_text(R"(#include <cstdio>
    #include <cstdlib>
    #include <seven.h>
    int main(int argc, char** argv) {
      std::printf("%s|%d|%s|%s|", TEXT, ON, argv[1], argv[2]);
      std::fflush(stdout);
      return std::system("echo child") + seven;
    })",
               {"-DTEXT=\"a b, $(c) `d` 'e' \\\\\"", "-D", "ON",
                "-I" + (folder.path() / "my $(headers)").string(), "--", "--json", "x y"});
  INFO(result.text);
  CHECK(result.output == "a b, $(c) `d` 'e' \\|1|--json|x y|child\n");
  CHECK(result.status == 1);
  CHECK(result.report.at("program_exit_status") == 7);
  CHECK(result.report.at("findings").empty());
}

TEST_CASE("a device lambda compiles however it is spelt, and so does what its flag includes") {
  const Result lambda = run_text(R"(#include <cstdio>
    #define ON_DEVICE __device__
    template <class F> __global__ void call(F f) { f(); }
    int main() {
      call<<<1, 1>>>([] ON_DEVICE { printf("called"); });
      return cudaDeviceSynchronize();
    })");
  CHECK_MESSAGE(lambda.output == "called", lambda.text);
  const Result forgetful = run_text("int main() { return std::plus<>()(1, -1); }");
  CHECK_MESSAGE(forgetful.status == 0, forgetful.text);
}

TEST_CASE("the intrinsics that work on bytes and half-words take each apart") {
  const Result result = run_text(R"(#include <cstdio>
    __global__ void k(unsigned a, unsigned b) {
      printf("%08x %08x %08x %x %x", __vabsdiffu4(a, b), __vabsdiffs4(a, b), __vabsdiffu2(a, b),
             __vsadu4(a, b), __vsadu2(a, b));
    }
    int main() {
      k<<<1, 1>>>(0x01ff8010, 0x03007f10);
      return cudaDeviceSynchronize();
    })");
  CHECK_MESSAGE(result.output == "02ff0100 0201ff00 01010100 102 201", result.text);
}

TEST_CASE("launches and NVTX ranges are in the JSON") {
  const Result result = run_text(R"(#include <nvtx3/nvToolsExt.h>
    __device__ int values[64];
    __global__ void fill() { values[threadIdx.x] = 1; }
    int main() {
      nvtxRangePushA("outer");
      nvtxRangePushW(L"inn\u00e9r");
      fill<<<1, 64>>>();
      cudaDeviceSynchronize();
      nvtxRangePop();
    })");
  const json& launch = result.report.at("launches").at(0);
  CHECK(launch.at("kernel") == "fill");
  CHECK(launch.at("global_store_requests") == 2);
  CHECK(launch.at("global_store_sectors") == 8);
  const json& ranges = result.report.at("ranges");
  CHECK(ranges.at(0).at("name") == "innér");
  CHECK(ranges.at(0).at("end_us") >= launch.at("estimated_us"));
  CHECK(ranges.at(1).at("name") == "outer");
  CHECK(ranges.at(1).at("closed") == false);
}

TEST_CASE("--fast keeps results and bounds, and says what it leaves out") {
  const std::string program = R"(#include <cstdio>
    __device__ float sum;
    __global__ void k(float* out, int n) {
      float own = 0;
      for (int i = 0; i < 300; ++i) own += 1.0f / (blockIdx.x + threadIdx.x + i + 1);
      atomicAdd(&sum, own);
      if (threadIdx.x == 0 && blockIdx.x % 20 == 0) printf("%d ", blockIdx.x);
      out[blockIdx.x] = own;
    }
    int main(int argc, char**) {
      float* out; cudaMalloc(&out, argc > 1 ? 396 : 400);
      k<<<100, 64>>>(out, 100);
      float total; cudaMemcpyFromSymbol(&total, sum, 4); printf("%a", total); cudaFree(out);
    })";
  const Result full = run_text(program);
  CHECK(full.first_finding().at("kind") == "race");
  const Result fast = run_text(program, {"--fast"});
  CHECK(fast.status == 0);
  CHECK(fast.output == full.output);
  CHECK_SAYS(fast.text, "left out races");
  CHECK(lines_named(run_text(program, {"--fast", "--", "short"}), "out-of-bounds").contains(8));
}

TEST_CASE("the host may look at what a kernel writes with an atomic of system scope") {
  const Result result = run_text(R"(#include <cuda/atomic>
    __global__ void adds(int* p) { atomicAdd_system(p, 1); }
    __global__ void releases(int* p) { cuda::atomic_ref<int>(*p).store(1, cuda::memory_order_release); }
    __global__ void adds_on_the_card(int* p) { atomicAdd(p, 1); }
    __global__ void stores(int* p) { *(volatile int*)p = 1; }
    int main() {
      int* flag; cudaMallocHost(&flag, 4); *flag = 0;
      adds<<<1, 1>>>(flag); __atomic_load_n(flag, __ATOMIC_ACQUIRE); cudaDeviceSynchronize();
      releases<<<1, 1>>>(flag); __atomic_load_n(flag, __ATOMIC_ACQUIRE); cudaDeviceSynchronize();
      adds_on_the_card<<<1, 1>>>(flag); __atomic_load_n(flag, __ATOMIC_ACQUIRE); cudaDeviceSynchronize();
      stores<<<1, 1>>>(flag); __atomic_load_n(flag, __ATOMIC_ACQUIRE); cudaDeviceSynchronize();
      cudaFreeHost(flag);
    })");
  CHECK(lines_named(result, "stream-order") == std::set{7U, 10U, 11U});
}

TEST_CASE("a finding in a wrapper of inline PTX also names the call, and trace shows the copy") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "bulk.cu";
  support::write_file(file, R"(__device__ int data[64];
    __device__ void store(void* tile) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" ::"l"(__cvta_generic_to_global(data)), "r"(unsigned(__cvta_generic_to_shared(tile))) : "memory");
    }
    __global__ void k() {
      __shared__ alignas(16) int tile[64];
      tile[threadIdx.x] = threadIdx.x;
      __syncthreads();
      if (threadIdx.x == 37) store(tile);
      asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    }
    int main() { k<<<1, 64>>>(); return cudaDeviceSynchronize(); })");
  CHECK(lines_named(run_program(file), "race") == std::set{3U, 7U, 9U});
  const Result traced = run_lab({"trace", file, "--line", "3", "--thread", "37"});
  CHECK_SAYS(squeezed(traced.text), "tile[60 to 63] = 60, 61, 62, 63 (asynchronously");
}

TEST_CASE("what the simulator lacks stops the run with its name, and is no finding") {
  check_refused("int main() { cudaTextureObject_t t; cudaCreateTextureObject(&t, 0, 0, 0); }",
                "textures");
  check_refused("int main() { cudaGraphExec_t e; cudaGraphInstantiateWithFlags(&e, 0, 4); }",
                "graphs that a kernel launches");
  check_refused(
      "__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }\nint main() { b<<<1, 1>>>(); "
      "}",
      "dynamic parallelism");
  check_refused("#include <cublas_v2.h>\nint main() { cublasHandle_t h; cublasCreate(&h); }",
                "cuBLAS");
  check_refused(R"(__global__ void k(int* d) {
      asm("mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0, %1}, {%0}, {%1}, {%0, %1};" : "+r"(d[0]), "+r"(d[1]));
    }
    int main() { int* d; cudaMallocManaged(&d, 8); k<<<1, 32>>>(d); return cudaDeviceSynchronize(); })",
                "mma.sync.aligned.m8n8k32");
  const std::string wide_tile = R"(#include <cooperative_groups.h>
    __global__ void k() { cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()).sync(); }
    int main() { k<<<1, 128>>>(); return cudaDeviceSynchronize(); })";
  CHECK(run_text(wide_tile).status == 0);
  const Result older = run_text(wide_tile, {"--arch", "75"});
  CHECK(older.status == 3);
  CHECK_SAYS(older.text, "block_tile_memory");
  CHECK_SAYS(run_text("int main() {}", {"-lcublas"}).text, "does not have the library cuBLAS");
}

TEST_CASE(
    "a launch that would take too long is refused, and a huge buffer that is barely touched is "
    "not") {
  check_refused(
      "__device__ int x;\n__global__ void k() { atomicAdd(&x, 1); }\nint main() { k<<<2000000000, "
      "1024>>>(); return cudaDeviceSynchronize(); }",
      "billion warp instructions");
  const Result sparse = run_text(R"(__global__ void k(char* p) { p[size_t(blockIdx.x) << 30] += 1; }
    int main() {
      char* p;
      cudaMalloc(&p, 60ull << 30);
      cudaMemset(p, 0, 60ull << 30);
      k<<<60, 1>>>(p);
      return cudaFree(p);
    })");
  CHECK_MESSAGE(sparse.status == 0, sparse.text);
}

TEST_CASE("a program that does not compile, or crashes, fails with the line") {
  CHECK(lines_named(run_text("int main() {\n  return nothing;\n}\n"), "compile-error") ==
        std::set{2U});
  CHECK_SAYS(run_text("").text, "A program needs a main()");
  const Result crash = run_text("int* volatile p;\nint main() {\n  return *p;\n}\n");
  CHECK(crash.status == 1);
  CHECK(lines_named(crash, "crash") == std::set{3U});
}

}  // namespace lab::tests
