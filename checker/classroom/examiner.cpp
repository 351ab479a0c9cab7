#include "classroom/examiner.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classroom/bundle.hpp"
#include "classroom/group_checks.hpp"
#include "classroom/scheme.hpp"
#include "config.hpp"
#include "course/catalog/reference.hpp"
#include "course/grading/check.hpp"
#include "course/grading/lesson_cases.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ticket, lesson, reference, file, seed, sandbox, device, headers,
                                   cases, groups)

namespace {

// Both are in a folder that the student's code cannot see. A command line would show the seed.
constexpr const char* ticket_name = "ticket.json";
constexpr const char* result_name = "result.json";

constexpr double most_seconds = 900;
constexpr std::uintmax_t least_free_bytes = std::uintmax_t{256} << 20;

void require_room(const fs::path& folder) {
  if (fs::space(folder).available < least_free_bytes)
    throw support::CannotJudge(
        fmt::format("The disk that holds {} is nearly full. TMPDIR can name another.",
                    fs::temp_directory_path().string()));
}

// Slurm shows each job its own card as number 0.
fs::path lock_for(const std::string& device, const fs::path& folder) {
  const char* allotted = std::getenv("SLURM_JOB_GPUS");
  fs::path file = folder / fmt::format("kernel-lab-card-{}-{}", geteuid(),
                                       support::digest(device + (allotted ? allotted : "")));
  const support::Descriptor made(
      open(file.c_str(), O_CREAT | O_RDONLY | O_NOFOLLOW | O_CLOEXEC, 0600));
  return file;
}

std::string compiler_version() {
  const std::string nvcc = support::run({{config::nvcc, "--version"}}).output;
  const std::size_t from = std::min(nvcc.find("release"), nvcc.size());
  return fmt::format("nvcc {}; g++ {}", nvcc.substr(from, nvcc.find('\n', from) - from),
                     __VERSION__);
}

std::string bytes_of(const fs::path& file) {
  if (auto bytes = support::read_file(file)) return *bytes;
  throw support::CannotJudge(fmt::format("Cannot read {}.", file.string()));
}

// As it lay in the students' copy, so that each #include finds what it found there.
fs::path lay_out(const Ticket& ticket, const course::Lesson& lesson, const fs::path& tree) {
  const fs::path folder = tree / "lessons" / lesson.folder.filename();
  std::map<std::string, std::string> files = headers_handed_out(lesson);
  for (const auto& [name, file] : ticket.headers)
    files[name] = support::normalise_source(bytes_of(file));
  files[lesson.file().filename()] = bytes_of(ticket.file);
  for (const auto& [name, bytes] : files) {
    const fs::path file = (folder / name).lexically_normal();
    // Two of a student's names may clash, as a file and a folder. The compiler then says so.
    std::error_code clash;
    fs::create_directories(file.parent_path(), clash);
    if (!clash && !fs::is_directory(file)) support::write_file(file, bytes);
  }
  return folder / lesson.file().filename();
}

}  // namespace

nlohmann::json examine(const Ticket& ticket, std::size_t* peak_resident_bytes) {
  const support::TemporaryFolder folder;
  const fs::path own = folder.path() / "own";
  require_room(folder.path());
  fs::create_directory(own);
  fs::permissions(own, fs::perms::owner_all);
  support::write_file(own / ticket_name, nlohmann::json(ticket).dump());

  support::Process examiner(
      {{fs::read_symlink("/proc/self/exe"), examine_command}, own},
      {.seconds = most_seconds, .whole_family = peak_resident_bytes != nullptr});
  const support::Ending ending = examiner.finish();
  if (peak_resident_bytes) *peak_resident_bytes = examiner.peak_resident_bytes();
  if (ending.why == support::Ending::time)
    throw support::CannotJudge("Grading it took over 15 minutes.");
  if (!ending.succeeded())
    throw support::CannotJudge(
        fmt::format("The check was ended, with {} {}. {}",
                    ending.why == support::Ending::signalled ? "signal" : "status", ending.code,
                    support::trim(examiner.take_output().substr(0, 500))));
  require_room(folder.path());
  return nlohmann::json::parse(support::read_file(own / result_name).value_or(""));
}

int examine_here() {
  const Ticket ticket = nlohmann::json::parse(support::read_file(ticket_name).value_or(""));
  course::Lesson lesson = course::load_lesson(ticket.lesson);
  lesson.reference = ticket.reference;
  course::load_cases(lesson);
  load_hidden_cases(ticket.cases, lesson);
  const std::string compiler = compiler_version();

  umask(022);  // Under root, the code runs as another user.
  const fs::path own = fs::current_path();
  const fs::path top = own.parent_path();
  course::CheckOptions options{lay_out(ticket, lesson, own / "copy"), ticket.seed,
                               !ticket.device.empty()};
  options.tree = own / "copy";
  fs::current_path(options.file.parent_path());
  options.time_any_technique = true;
  if (options.use_card) {
    options.card_lock = lock_for(ticket.device, top.parent_path());
    setenv("CUDA_VISIBLE_DEVICES", ticket.device.c_str(), 1);
  }
  if (ticket.sandbox.kind == Sandbox::separate_user)
    fs::permissions(top, fs::perms::others_exec, fs::perm_options::add);
  for (const char* variable : {"TMPDIR", "KERNEL_LAB_CACHE"}) {
    const fs::path folder = top / support::lower(variable);
    fs::create_directory(folder);
    setenv(variable, folder.c_str(), 1);
  }
  enter(ticket.sandbox, std::getenv("KERNEL_LAB_CACHE"), course::binary_in(ticket.reference));
  std::optional<std::string> ptx;
  options.on_compiled = [&](const toolchain::Program& program) {
    if (!ptx) ptx = program.own_ptx();
  };
  judge::Verdict verdict = course::check(lesson, options);
  if (!options.use_card && !lesson.needs_mpi) verdict.environment.why_no_card = "no GPU used";
  support::pass_on_interrupt();

  nlohmann::json result{
      {"seed", ticket.seed},
      {"compiler", compiler},
      {"lab", config::version},
      {"sandbox", ticket.sandbox.kind},
      {"graded_at", utc_text(std::time(nullptr))},
      {"untouched", ticket.headers.empty() && is_untouched(bytes_of(ticket.file), lesson)},
      {"ptx", ptx.value_or("")},
      {"feedback", report::to_feedback(verdict, {})},
      {"verdict", nlohmann::json::parse(report::to_json(verdict))}};
  if (ticket.cases.any()) check_groups(lesson, options, ticket, ptx.has_value(), result);
  end_strays(ticket.sandbox);
  support::write_file(own / result_name,
                      result.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return judge::passed;
}

}  // namespace lab::classroom
