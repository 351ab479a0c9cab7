// doctest runs the cases, but prints nothing: a reporter turns what it sees into the verdict.
#define DOCTEST_CONFIG_IMPLEMENT
#define DOCTEST_CONFIG_NO_POSIX_SIGNALS
#include "course/grading/cases.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <exception>

#include "support/text.hpp"

namespace doctest {
// doctest keeps one list for the process. Lessons take turns at it, so their suites' names can
// clash.
inline auto& registered_cases() {
  using namespace detail;
  return getRegisteredTests();
}
}  // namespace doctest

namespace lab::course {

using namespace judge;

using Cases = std::set<doctest::detail::TestCase>;

struct CaseLibrary {
  Cases cases;
};

namespace {

// As doctest's own filter would choose them.
Cases cases_of(const CaseLibrary* library, const std::string& suite) {
  Cases chosen;
  for (const auto& test : library ? library->cases : doctest::registered_cases())
    if (fnmatch(support::lower(suite).c_str(), support::lower(test.m_test_suite).c_str(), 0) == 0)
      chosen.insert(test);
  return chosen;
}

struct Suite {
  Grading& grading;
  bool explained = false;  // The failure has a finding already.
  std::exception_ptr thrown = {};
};
Suite* running = nullptr;
thread_local Grading* adopted = nullptr;

class VerdictReporter : public doctest::IReporter {
 public:
  explicit VerdictReporter(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    running->grading.name_case(name_);
  }
  void log_assert(const doctest::AssertData& check) override {
    if (check.m_failed)
      failed(fmt::format("The lesson checks that {}, and finds {}.", check.m_expr,
                         check.m_decomp.c_str()));
  }
  void log_message(const doctest::MessageData& message) override {
    if (!(message.m_severity & doctest::assertType::is_warn)) failed(message.m_string.c_str());
  }
  void test_case_exception(const doctest::TestCaseException& exception) override {
    if (!running->thrown)
      running->thrown =
          std::make_exception_ptr(support::CannotJudge(exception.error_string.c_str()));
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

 private:
  void failed(const std::string& message) const {
    if (!std::exchange(running->explained, true))
      running->grading.report(running->grading.row(), {"check", "expected: " + name_, message, {}});
  }

  std::string name_;
};

DOCTEST_REGISTER_REPORTER("verdict", 1, VerdictReporter);

// doctest keeps only an exception's text, and the judge needs its type.
DOCTEST_REGISTER_EXCEPTION_TRANSLATOR(const std::exception& error) {
  running->thrown = std::current_exception();
  return error.what();
}

void run_cases(Cases cases, Grading& current) {
  Suite state{current};
  running = &state;
  Cases built_in = std::exchange(doctest::registered_cases(), std::move(cases));
  doctest::Context context;
  context.addFilter("reporters", "verdict");
  context.setOption("abort-after", 1);
  context.setOption("no-breaks", true);
  context.run();
  doctest::registered_cases() = std::move(built_in);
  running = nullptr;
  if (state.thrown) std::rethrow_exception(state.thrown);
}

}  // namespace

Grading& grading() { return adopted ? *adopted : running->grading; }

void adopt(Grading& current) { adopted = &current; }

void disown() { adopted = nullptr; }

void fail(Row::Name row, Finding finding) {
  if (adopted) throw FailedAside(row, std::move(finding));
  running->explained = true;
  const std::string title = finding.title;
  running->grading.report(row, std::move(finding));
  FAIL(title);
  std::terminate();  // FAIL throws.
}

void fail(Finding finding) { fail(grading().row(), std::move(finding)); }

std::shared_ptr<const CaseLibrary> load_case_library(const std::filesystem::path& file,
                                                     const std::string& lesson) {
  Cases built_in = std::exchange(doctest::registered_cases(), {});
  const bool is_loaded = dlopen(file.c_str(), RTLD_NOW) != nullptr;
  const auto library = std::make_shared<const CaseLibrary>(
      CaseLibrary{std::exchange(doctest::registered_cases(), std::move(built_in))});
  if (!is_loaded)
    throw support::CannotJudge(
        fmt::format("Lesson {}'s cases cannot be loaded: {}.", lesson, dlerror()));
  return library;
}

bool has_suite(const CaseLibrary* library, const std::string& name) {
  return !cases_of(library, name).empty();
}

void run_suite(const CaseLibrary* library, const std::string& name, Grading& current) {
  Cases cases = cases_of(library, name);
  std::erase_if(cases, [&](const auto& test) {
    return current.row() == Row::answers && !current.tries(test.m_name);
  });
  run_cases(std::move(cases), current);
}

void run_written_in(const CaseLibrary& library, const std::filesystem::path& file,
                    Grading& current) {
  Cases cases = library.cases;
  std::erase_if(cases, [&](const auto& test) {
    const std::string_view suite = test.m_test_suite;
    return test.m_file.c_str() != file || suite.starts_with("technique/") ||
           suite.starts_with("time/") || suite.starts_with("bench/");
  });
  if (cases.empty())
    throw support::CannotJudge(fmt::format("{} has no TEST_CASE.", file.filename().string()));
  run_cases(std::move(cases), current);
}

}  // namespace lab::course
