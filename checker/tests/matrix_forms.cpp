// Writes a program that runs each form of programs/matrices.txt, which describes the notation.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "tests/generators.hpp"

namespace lab::tests {
namespace {

const std::vector<std::string> matrix_kinds{"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                            "s8",  "u8",   "s32",  "i8",  "i16", "i32",  "i64"};
constexpr std::size_t matrix_threads = 128;  // These two are as in programs/matrices.cuh.
constexpr std::size_t kind_bytes = std::size_t{4} * (128 << 10);

std::size_t pool_of(const std::string& kind) {
  return kind_bytes * std::size_t(std::ranges::find(matrix_kinds, kind) - matrix_kinds.begin());
}

template <class Replace>
std::string replace_each(std::string text, const std::regex& pattern, Replace replace) {
  std::string done;
  for (std::smatch match; std::regex_search(text, match, pattern); text = match.suffix())
    done += match.prefix().str() + replace(match);
  return done + text;
}

// The text of one form's kernel. Its operands: %0 and %1, the thread's own 8 bytes of the pools and
// its 4 of the results; %2, the array; %3, the lane's row.
class FormKernel {
 public:
  explicit FormKernel(const std::string& form)
      : in_shared_(form.starts_with("wgmma") || form.find(".shared") != std::string::npos) {
    static const std::regex registers(R"(([=?+])(\d*)(\w+))");
    static const std::regex array(R"(@(\w+)(?:\((\d+),(\d+),(\d+),(\d),(\d)\))?)");
    body_ = replace_each(form, registers, [&](const std::smatch& match) { return list(match); });
    body_ = replace_each(body_, array, [&](const std::smatch& match) { return address(match); });
    if (form.starts_with("wgmma"))
      body_ = "wgmma.fence.sync.aligned; " + body_ +
              "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0";
  }

  std::string text(std::size_t index) const {
    const std::string tile = in_shared_ ? "tile" : "arrays";
    return fmt::format(
        R"(__global__ void kernel{}(const char* pools, char* results, char* arrays) {{
  __shared__ alignas(1024) char tile[tile_bytes];
  pools += blockIdx.x * pool_bytes;
  results += blockIdx.x * (result_bytes + tile_bytes);
  arrays += blockIdx.x * (result_bytes + tile_bytes);
  const auto shared = __cvta_generic_to_shared(tile);
  {}
  asm volatile("{{ {}{}; {}}}" :: "l"(pools + 8 * threadIdx.x), "l"(results + 4 * threadIdx.x),
      "l"({} + {}), "l"(shared + threadIdx.x * 37 % 128 * 48), "l"(results + 8 * threadIdx.x) : "memory");
  __syncthreads();
  {}
}}
)",
        index, array_ ? fmt::format("copy_tile({}, pools + {});", tile, *array_) : "", before_,
        body_, after_, in_shared_ ? "shared" : "arrays",
        body_.starts_with("wmma") ? "threadIdx.x / 32 * 8192" : "0",
        in_shared_ && after_.empty() ? "copy_tile(arrays, tile);" : "");
  }

 private:
  std::string list(const std::smatch& match) {
    const std::size_t bits = match.str(3).ends_with("64") ? 64 : 32;
    std::vector<std::string> names;
    for (int i = 0; i < (match.length(2) != 0 ? std::stoi(match.str(2)) : 1); ++i) {
      const std::string& name = names.emplace_back(fmt::format("r{}", registers_++));
      before_ += fmt::format(".reg .b{} {}; ", bits, name);
      if (match.str(1) != "=")
        before_ += fmt::format("ld.b{} {}, [%0+{}]; ", bits, name,
                               pool_of(match.str(3)) + 8 * matrix_threads * (operands_++ % 128));
      if (match.str(1) != "?")
        after_ += fmt::format("st.b{} [%{}+{}], {}; ", bits, bits == 64 ? 4 : 1,
                              bits / 8 * matrix_threads * results_++, name);
    }
    return match.length(2) != 0 ? fmt::format("{{{}}}", fmt::join(names, ", ")) : names[0];
  }

  std::string address(const std::smatch& match) {
    array_ = pool_of(match.str(1) == "rows" ? "i16" : match.str(1));
    if (!match[2].matched) return match.str(1) == "rows" ? "[%3]" : "[%2]";
    const auto field = [&](std::size_t i) { return std::stoull(match.str(i)); };
    const std::string name = fmt::format("r{}", registers_++);
    before_ += fmt::format(".reg .b64 {0}; shr.u64 {0}, %2, 4; add.u64 {0}, {0}, {1}; ", name,
                           field(2) >> 4 | field(3) >> 4 << 16 | field(4) >> 4 << 32 |
                               field(6) << 49 | field(5) << 62);
    return name;
  }

  bool in_shared_;
  std::optional<std::size_t> array_;  // The pool that fills it.
  std::string before_;
  std::string body_;
  std::string after_;
  std::size_t registers_ = 0;
  std::size_t operands_ = 0;
  std::size_t results_ = 0;
};

}  // namespace

std::string matrix_forms_program(const std::string& text) {
  std::string program = "#include \"matrices.cuh\"\n";
  std::string table;
  std::size_t index = 0;
  for (const std::string& form : all_forms(text)) {
    program += FormKernel(form).text(index);
    table += fmt::format("{{\"{}\", kernel{}}},\n", form, index++);
  }
  return program +
         fmt::format(
             "int main(int, char** argv) {{ return run_forms({{\"{}\"}}, {{{}}}, argv[1]); }}\n",
             fmt::join(matrix_kinds, "\", \""), table);
}

}  // namespace lab::tests
