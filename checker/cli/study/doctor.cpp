#include <fmt/format.h>

#include "cli/output.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/diagnosis.hpp"
#include "cli/study/typeset.hpp"
#include "report/layout.hpp"
#include "support/process.hpp"

namespace lab::cli {
namespace {

constexpr std::size_t summary_indent = 27;

void print(const Diagnosis& diagnosis) {
  const report::Style style = style_for(stdout);
  std::string mark = "--  ";
  if (diagnosis.health == Diagnosis::sound) mark = paint("ok  ", Look::green, style);
  if (diagnosis.health == Diagnosis::broken) mark = paint("FAIL", Look::red, style);
  const std::string text = diagnosis.summary + (diagnosis.remedy.empty() ? "" : "\n");
  fmt::print("  {}  {:<19}{}\n", mark, diagnosis.part,
             report::wrap(report::printable(text + diagnosis.remedy), summary_indent, style.width));
  std::fflush(stdout);
}

std::vector<Diagnosis> examine_progress() {
  const Progress progress;
  if (progress.notice().empty()) return {};
  return {{"progress", Diagnosis::lacking, "cannot be used", progress.notice()}};
}

}  // namespace

int doctor() {
  Diagnosis::Health worst = Diagnosis::sound;
  const auto section = [&](const char* title, auto... examinations) {
    fmt::print("{}\n", paint(title, Look::bold, style_for(stdout)));
    for (const auto examine : {examinations...})
      for (const Diagnosis& diagnosis : examine()) {
        support::pass_on_interrupt();
        print(diagnosis);
        worst = std::max(worst, diagnosis.health);
      }
    fmt::print("\n");
  };
  section("Needed", examine_toolchain, examine_progress);
  section("Optional", examine_gpu, examine_mpi, examine_sandbox, examine_tools);

  if (worst == Diagnosis::broken) {
    fmt::print("The lab cannot check lessons until what is marked FAIL is mended.\n");
    return judge::not_judged;
  }
  fmt::print("The lab works.{} To begin, or go on: ./lab\n",
             worst == Diagnosis::sound ? "" : " You can do without what is marked --.");
  return judge::passed;
}

}  // namespace lab::cli
