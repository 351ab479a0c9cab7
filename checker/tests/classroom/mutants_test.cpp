// ./lab verify --mutants, and the changes that it makes to a text.
#include "classroom/mutation.hpp"
#include "support/files.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

using classroom::Mutant;

// What each mutant of this kind makes of a kernel's body.
Words mutated(Mutant::Kind kind, const std::string& body) {
  Words lines;
  for (const Mutant& mutant :
       classroom::mutants_of("constexpr int side = 8;\n__global__ void k() {\n" + body + "\n}\n"))
    if (mutant.kind == kind) lines.push_back(mutant.after);
  return lines;
}

}  // namespace

TEST_CASE("mutants: barriers, fences and waits are dropped") {
  const auto dropped = [](const char* body) { return mutated(Mutant::barrier, body); };
  CHECK(dropped("a(); __syncthreads(); b();") == Words{"a(); ; b();"});
  CHECK(dropped("if (x) cg::this_grid().sync(); else b();") == Words{"if (x) ; else b();"});
  CHECK(dropped("{ a(); } __threadfence_block();") == Words{"{ a(); } ;"});
  CHECK(dropped("CHECK(cudaStreamWaitEvent(s, e));") == Words{"CHECK(cudaSuccess);"});
  CHECK(dropped("f.load(cuda::memory_order_acquire);") ==
        Words{"f.load(cuda::memory_order_relaxed);"});
  CHECK(dropped("n = __syncthreads_count(x);").empty());
}

TEST_CASE("mutants: a guard is dropped so that what it guards always runs") {
  const auto dropped = [](const char* body) { return mutated(Mutant::guard, body); };
  CHECK(dropped("if (i < n) a[i] = 0;") == Words{"if (true) a[i] = 0;"});
  CHECK(dropped("if (i >= n) { return; }") == Words{"if (false) { return; }"});
  CHECK(dropped("if (x < w && y > h) f();") ==
        Words{"if (true && y > h) f();", "if (x < w && true) f();"});
  CHECK(dropped("if (x || y) return;") ==
        Words{"if (false || y) return;", "if (x || false) return;"});
  CHECK(dropped("v = i < n ? a[i] : 0;") == Words{"v = true ? a[i] : 0;"});
  CHECK(dropped("f(1, i >= n ? z : a[i]);") == Words{"f(1, false ? z : a[i]);"});
  CHECK(dropped("if constexpr (a && b) f(); for (auto&& x : y) g();").empty());
}

TEST_CASE("mutants: bounds move by one, and a round-up is lost") {
  const auto moved = [](const char* body) { return mutated(Mutant::off_by_one, body); };
  CHECK(moved("b = i<n;") == Words{"b = i<=n;"});
  CHECK(moved("b = i >= n >> 1;") == Words{"b = i > n >> 1;"});
  CHECK(moved("k<<<(n + side - 1) / side, 8>>>();") == Words{"k<<<n / side, 8>>>();"});
  CHECK(moved("b = (n + m + 255) / 256;") == Words{"b = (n + m) / 256;"});
  CHECK(moved("b = min(c, n / side + 1);") == Words{"b = min(c, n / side + 0);"});
  CHECK(moved("m = a > b ? a : b; for (; s > 0; s /= 2) f();").empty());
}

TEST_CASE("mutants: a type is narrowed only where that can matter") {
  const auto narrowed = [](const char* body) { return mutated(Mutant::narrower_type, body); };
  CHECK(narrowed("__shared__ float tile[side];") == Words{"__shared__ int tile[side];"});
  CHECK(narrowed("const std::size_t i = blockIdx.x;") ==
        Words{"const unsigned i = blockIdx.x;", "const unsigned short i = blockIdx.x;"});
  CHECK(narrowed("int sum = 0; sum += x;") == Words{"short sum = 0; sum += x;"});
  CHECK(narrowed("const unsigned t = threadIdx.x; int lane = t % side;").empty());
  CHECK(narrowed("constexpr float f = 1; float* p = q; for (int i = 0; i < 8; ++i) g();").empty());
}

TEST_CASE("mutants: a loop loses its first turn, or its last") {
  const auto shortened = [](const char* body) { return mutated(Mutant::shorter_loop, body); };
  CHECK(shortened("for (i = 0; i < n; ++i) f();") ==
        Words{"for (i = 0 + 1; i < n; ++i) f();", "for (i = 0; (i + 1) < n; ++i) f();"});
  CHECK(
      shortened("for (s = n / 2; s; s >>= 1) f();") ==
      Words{"for (s = (n / 2) >> 1; s; s >>= 1) f();", "for (s = n / 2; (s >> 1); s >>= 1) f();"});
  CHECK(shortened("for (;;) f(); for (int x : xs) g();").empty());
}

TEST_CASE("mutants: an atomic is made plain") {
  const auto plain = [](const char* body) { return mutated(Mutant::plain_atomic, body); };
  CHECK(plain("atomicAdd(&bins[f(a, b)], 1);") == Words{"bins[f(a, b)] += 1;"});
  CHECK(plain("atomicMax(p + 1, v);") == Words{"*(p + 1) = max(*(p + 1), v);"});
  CHECK(plain("t = atomicAdd(p, 1);") ==
        Words{"t = [&] { auto old_ = *p; *p += 1; return old_; }();"});
}

TEST_CASE("mutants: comments, strings, directives, templates and signatures are left alone") {
  CHECK(classroom::mutants_of(R"source(
#define GUARD(i) \
  if (i < n) __syncthreads();
template <class T, bool wide = (sizeof(T) > 4)>
void f(float x, std::size_t n = 1 < 2) {
  // if (i < n) __syncthreads();
  /* float y = 0;
     a && b */
  puts("if (i < n) \" a && b"); puts(R"x(a < b )" && c)x"); g('<', '"', 1'000);
#if A < 2 && B
  std::vector<std::pair<int, std::vector<float>>> v;
#endif
  k<T, 2><<<1, 2>>>(static_cast<int>(x), std::forward<T&&>(p->q), n << 1);
})source")
            .empty());
}

TEST_CASE("mutants: each changes one place, and says where") {
  const auto mutants = classroom::mutants_of(
      "namespace n {\nstruct S {\n  void f() {\n    __syncwarp();  // Why.\n  }\n};\n}\n");
  REQUIRE(mutants.size() == 1);
  CHECK(mutants[0].line == 4);
  CHECK(mutants[0].before == "__syncwarp();  // Why.");
  CHECK(mutants[0].source ==
        "namespace n {\nstruct S {\n  void f() {\n    ;  // Why.\n  }\n};\n}\n");
}

TEST_CASE("mutants: a sample keeps every barrier, and some of each kind") {
  const auto all = classroom::mutants_of(text_of(course::find_lesson("21").solution()));
  const auto sample = classroom::sample_of(all, 12);
  CHECK(sample.size() == 12);
  for (const Mutant& mutant : all)
    CHECK(std::ranges::count(sample, mutant.kind, &Mutant::kind) != 0);
  CHECK(std::ranges::count(sample, Mutant::barrier, &Mutant::kind) ==
        std::ranges::count(all, Mutant::barrier, &Mutant::kind));
}

TEST_CASE("mutants: verify lists those that pass, and changes no file") {
  const TemporaryFolder course;
  const TemporaryFolder cache;
  const Variable own_cache("KERNEL_LAB_CACHE", cache.path());
  REQUIRE(run_lab({"new", "77-triple", "--in", course.path()}).status == 0);
  const fs::path file = course::load_lesson(course.path() / "lessons/77-triple").solution();
  const std::string solution =
      replaced(text_of(file), "  if (i < n)", "  __syncthreads();  // Needless.\n  if (i < n)");
  support::write_file(file, solution);

  const Result result = run_lab({"verify", "--in", course.path(), "--no-gpu", "--mutants"});
  CHECK_MESSAGE(result.status == 0, result.text);
  CHECK_SAYS(result.text, "a dropped barrier before __syncthreads(); // Needless. after ;");
  CHECK_NEVER_SAYS(result.text, "a dropped guard");
  CHECK_NEVER_SAYS(result.text, "an off-by-one");
  CHECK_SAYS(result.text, std::to_string(classroom::mutants_of(solution).size()) + " mutants:");
  CHECK(text_of(file) == solution);
  // The cases, the starter, the solution and its figures: nothing of any mutant.
  CHECK(std::distance(fs::directory_iterator(cache.path()), {}) <= 4);
}

}  // namespace lab::tests
