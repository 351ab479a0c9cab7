#include "classroom/marking.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <atomic>
#include <future>
#include <mutex>
#include <sstream>

#include "classroom/calibration.hpp"
#include "classroom/credit.hpp"
#include "classroom/stored.hpp"
#include "course/grading/check.hpp"
#include "judge/card.hpp"
#include "support/files.hpp"

namespace lab::classroom {
namespace {

constexpr int most_tries = 2;

// Cards of one model.
struct Cards {
  std::string name;
  std::vector<std::string> devices;
};

std::vector<std::string> visible_devices() {
  std::vector<std::string> devices;
  if (const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES")) {
    std::istringstream list(chosen);
    for (std::string device; std::getline(list, device, ',');) devices.push_back(device);
    return devices;
  }
  for (const fs::path& file : fs::directory_iterator("/dev"))
    if (const std::string name = file.filename();
        name.starts_with("nvidia") && std::isdigit(name[6]))
      devices.push_back(std::to_string(devices.size()));
  if (devices.empty()) devices.emplace_back("0");  // WSL2 has no such files.
  return devices;
}

Cards cards_for(const Ledger& ledger) {
  const std::optional<std::string> claimed = ledger.card();
  Cards cards{claimed.value_or(""), {}};
  if (claimed == "") return cards;
  for (const std::string& device :
       ledger.contents.use_card ? visible_devices() : std::vector<std::string>{}) {
    std::string why_not;
    const std::optional<judge::Card> card = judge::find_card(why_not, device);
    if (card && cards.name.empty()) cards.name = card->name;
    if (card && cards.name == card->name) cards.devices.push_back(device);
  }
  if (claimed && cards.devices.empty())
    throw support::UsageError(fmt::format(
        "The marks in {} are from times measured on the {}, and none is in use here. Marks from "
        "different clocks are never mixed: grade on that card, or into a new folder.",
        support::shown_path(ledger.folder()), *claimed));
  return cards;
}

Ticket ticket_for(const Ledger& ledger, const std::string& lesson, const std::string& device) {
  const Class::Lesson& known = ledger.contents.lessons.at(lesson);
  return {known.folder, known.reference, {}, ledger.contents.seed, ledger.contents.sandbox, device,
          {},           known.cases};
}

void require_usual(const course::Lesson& lesson, const nlohmann::json& verdict,
                   const std::string& feedback, const std::string& card) {
  const bool solved = lesson.has_solution();
  const auto is_declared = [&](const nlohmann::json& finding) {
    return std::ranges::any_of(lesson.starter_findings, [&](const std::string& name) {
      return finding.at("id") == name || finding.at("title") == name;
    });
  };
  const bool as_expected = solved ? verdict.at("exit_status") == judge::passed
                                  : std::ranges::any_of(verdict.at("findings"), is_declared);
  if (!as_expected || !ran_on(verdict, card))
    throw support::CannotJudge(fmt::format(
        "Lesson {}'s own {} does not get its usual verdict in the sandbox{}, so nothing was "
        "graded.\n\n{}\n"
        "If the toolchain needs a folder that the sandbox lacks, add --expose FOLDER.",
        lesson.number, solved ? "solution" : "starter", card.empty() ? "" : " on the " + card,
        feedback));
}

// A record holds all that its mark is worked out from, so the starter's results go into it.
nlohmann::json examine_job(const Ledger& ledger, const Job& job, const std::string& device,
                           const std::string& card) {
  Ticket ticket = ticket_for(ledger, job.lesson, device);
  ticket.file = ledger.source_of(job);
  ticket.headers = ledger.headers_of(job);
  if (!ticket.cases.any()) return examine(ticket);
  const nlohmann::json calibration =
      read_stored(ledger.calibration_file(job.lesson, card)).value_or(nlohmann::json());
  calibration.at("groups").get_to(ticket.groups);
  nlohmann::json result = examine(ticket);
  if (ticket.cases.partial_credit) result["starter"] = calibration.at("starter");
  return result;
}

}  // namespace

unsigned count_cores() {
  if (const char* allotted = std::getenv("SLURM_CPUS_ON_NODE"))
    return std::max(1U, unsigned(std::strtoul(allotted, nullptr, 10)));
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void seal_solutions(const Ledger& ledger) {
  for (const auto& [number, known] : ledger.contents.lessons)
    if (const course::Lesson lesson = course::load_lesson(known.folder); !lesson.reference)
      course::seal(lesson, known.reference, ledger.contents.use_card && ledger.card() != "");
}

void rehearse(const Ledger& ledger, const std::string& device, const std::string& card) {
  require_sandbox(ledger.contents.sandbox);
  for (const auto& [number, known] : ledger.contents.lessons) {
    const course::Lesson lesson = course::load_lesson(known.folder);
    const Ticket ticket = ticket_for(ledger, number, device);
    Ticket plain = for_known_answer(ticket, lesson);
    plain.cases = {};
    const nlohmann::json result = examine(plain);
    require_usual(lesson, result.at("verdict"), result.at("feedback"), card);
    const fs::path file = ledger.calibration_file(number, card);
    if (read_stored(file)) continue;
    const nlohmann::json calibration = calibrate(ticket, result);
    if (const std::string why = machine_failure_in(calibration.at("starter"), card);
        known.cases.partial_credit && !why.empty())
      throw support::CannotJudge(
          fmt::format("Lesson {}'s starter could not be marked. {}", number, why));
    write_stored(file, calibration);
  }
}

void mark_one(const Ledger& ledger, const Job& job, const std::string& device,
              const std::string& card) {
  std::string failure;
  for (int tries = 0; tries < most_tries; ++tries) {
    try {
      const nlohmann::json result = examine_job(ledger, job, device, card);
      failure = machine_failure_in(result, card);
      if (failure.empty()) return ledger.write_record(job, result);
    } catch (const std::exception& error) {
      if (support::is_interrupted()) throw;
      failure = error.what();
    }
  }
  ledger.write_failure(job, failure);
}

void mark(const Ledger& ledger, Slice slice, unsigned cores, const ShowProgress& show) {
  const std::vector<Job> all = ledger.jobs();
  std::vector<Job> jobs;
  for (std::size_t i = slice.index; i < all.size(); i += slice.count)
    if (!ledger.is_done(all[i])) jobs.push_back(all[i]);
  if (jobs.empty()) return;

  Cards cards = cards_for(ledger);
  rehearse(ledger, cards.devices.empty() ? "" : cards.devices[0], cards.name);
  if (ledger.claim_card(cards.name) != cards.name) cards = cards_for(ledger);
  if (cards.devices.empty()) cards.devices.emplace_back();

  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex showing;
  const auto work = [&](const std::string& device) {
    for (std::size_t i = next++; i < jobs.size(); i = next++) {
      mark_one(ledger, jobs[i], device, cards.name);
      const std::scoped_lock turn(showing);
      show(++done, jobs.size());
    }
  };
  show(0, jobs.size());
  std::vector<std::future<void>> workers;
  workers.reserve(cores);
  for (unsigned i = 0; i < cores; ++i)
    workers.push_back(
        std::async(std::launch::async, work, cards.devices[i % cards.devices.size()]));
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace lab::classroom
