#include "cli/arguments.hpp"

#include <fmt/ranges.h>

#include "classroom/examiner.hpp"
#include "classroom/gradescope.hpp"
#include "classroom/mutant_grading.hpp"
#include "classroom/slurm.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/numbers.hpp"

namespace lab::cli {
namespace {

// Only one command is ever named, so they share this.
struct ClassRequest : GradeRequest {
  std::optional<std::string> place;
  std::vector<std::string> names;
  MarkRequest by_hand;
  std::string title;
  std::size_t slice = 0;
  bool gradescope = false;
  bool mutants = false;
  bool rehearse = false;
};

void add_grade_options(CLI::App& command, GradeRequest& request) {
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* type,
                            const char* help) {
    command.add_option(name, list, help)->type_name(type)->allow_extra_args(false);
  };
  command.add_option("assignment", request.assignment, "The assignment's .toml file")->required();
  command
      .add_option("submissions", request.submissions,
                  "A Canvas or Moodle download, or a folder with one for each student")
      ->required();
  command.add_option("--out", request.out, "For the results. Name it again to resume")
      ->type_name("FOLDER")
      ->required();
  CLI::Option* gradebook =
      command.add_option("--gradebook", request.gradebook, "Fill in a copy of this export")
          ->type_name("FILE");
  command.add_option("--column", request.column, "The gradebook's column for the marks")
      ->type_name("NAME")
      ->needs(gradebook);
  command.add_flag("--fix", request.fix,
                   "These are your own choices among the files of students who are known");
  add_list("--regrade", request.regrade, "ID", "Grade this student again");
  command.add_flag("--regrade-all", request.regrade_all,
                   "Grade everybody again, and list the marks that change");
  add_list("--late", request.late, "ID[=DAYS]",
           "This student was late. For DAYS you can give the time of sending");
  add_list("--on-time", request.on_time, "ID", "Spare this student the late penalty");
  command.add_flag("--no-gpu", request.no_gpu, "Use the simulator alone, and estimate every time");
  add_number(command, "--seed", request.seed,
             "For the inputs; by default a random one, which is kept");
  add_number(command, "--jobs", request.jobs,
             "Files to grade at once; by default one for each core", 1, 1024);
  add_list("--expose", request.exposed, "FOLDER",
           "Let the sandbox read this part of the toolchain too");
  command.add_flag("--no-sandbox", request.no_sandbox, "Run students' code as yourself");
  CLI::Option* slurm = command.add_flag("--slurm", request.slurm,
                                        "Grade in a job array. Options for sbatch follow --");
  add_number(command, "--tasks", request.tasks, "In the array; by default 8", 1, 1000)
      ->needs(slurm);
}

void add_mark_options(CLI::App& command, MarkRequest& request) {
  command
      .add_option("results", request.folder,
                  "The --out of ./lab grade. Alone, it lists the marks by hand")
      ->required();
  CLI::Option* id = command.add_option("id", request.id, "The student's, or a group's name");
  command.add_option("part", request.part, "A lesson's number, a part of [by_hand], or total");
  CLI::Option* points = command.add_option("points", request.points, "The mark");
  command.add_option("--why", request.why, "The reason, which the student sees")->type_name("TEXT");
  CLI::Option* comment =
      command.add_option("--comment", request.comment, "For the student. \"\" takes it away")
          ->type_name("TEXT");
  CLI::Option* withdraw =
      command.add_flag("--withdraw", request.withdraw, "Take the mark by hand away")
          ->excludes(points);
  command.add_flag("--extra-credit", request.extra_credit, "Allow more than the part's points");
  command
      .add_option("--from", request.from, "Take marks, comments and days late from this CSV file")
      ->type_name("FILE")
      ->excludes(id, comment, withdraw);
}

}  // namespace

void add_classroom_commands(CLI::App& app, Action& action, std::vector<std::string> after_dashes) {
  const auto request = std::make_shared<ClassRequest>();
  request->sbatch_options = std::move(after_dashes);
  using Asked = const ClassRequest&;
  const auto add = [&](const char* name, const char* summary, int (*run)(Asked)) {
    CLI::App* command = app.add_subcommand(name, summary)->group(*summary ? "For a class" : "");
    return command->callback(
        [&action, request, run] { action = [request, run] { return run(*request); }; });
  };

  CLI::App* command = add("assign", "Write the students' copy of an assignment", [](Asked asked) {
    return assign(asked.assignment, asked.out, asked.gradescope);
  });
  command->add_option("assignment", request->assignment, "The assignment's .toml file")->required();
  command->add_option("--out", request->out, "A new folder")->type_name("FOLDER")->required();
  command->add_flag("--gradescope", request->gradescope,
                    "Write Gradescope's autograder.zip there instead");

  add("submit", "Pack your answers to an assignment, to hand in",
      [](Asked asked) { return submit(asked.place); })
      ->add_option("--out", request->place, "By default submission.zip")
      ->type_name("FILE");

  add_grade_options(
      *add("grade", "Grade a class's submissions", [](Asked asked) { return grade(asked); }),
      *request);

  add_mark_options(*add("mark", "Give or withdraw a mark by hand",
                        [](Asked asked) { return mark_by_hand(asked.by_hand); }),
                   request->by_hand);

  command = add("new", "Start a lesson of your own", [](Asked asked) {
    return new_lesson(fmt::format("{}", fmt::join(asked.names, "-")), asked.title, asked.place);
  });
  command->add_option("name", request->names, "Such as 90-scale-an-array")->required();
  command->add_option("--title", request->title, "By default, made from the name");
  command->add_option("--in", request->place, "Keep it in this folder, not among the lab's")
      ->type_name("FOLDER");

  command =
      add("verify", "Prove that each starter fails and each solution passes", [](Asked asked) {
        return verify(asked.names, asked.place, {asked.no_gpu, asked.mutants, asked.jobs});
      });
  command->add_option("lessons", request->names,
                      "Lessons, or an assignment's file; by default every lesson");
  command->add_option("--in", request->place, "Take the lessons of this folder")
      ->type_name("FOLDER");
  command->add_flag("--no-gpu", request->no_gpu, "Use the simulator alone");
  CLI::Option* mutants =
      command->add_flag("--mutants", request->mutants,
                        "Then plant small mistakes in each solution, and list those that pass");
  add_number(*command, "--jobs", request->jobs,
             "Mutants to grade at once; by default one for each core", 1, 1024)
      ->needs(mutants);

  // These are started by the commands above, and by Gradescope.
  add(classroom::examine_command, "", [](Asked) { return classroom::examine_here(); });
  add(classroom::mutant_command, "",
      [](Asked asked) { return classroom::grade_mutant_here(asked.out); })
      ->add_option("lesson", request->out)
      ->required();
  command = add(classroom::slice_command, "",
                [](Asked asked) { return grade_slice(asked.out, asked.slice, asked.tasks); });
  command->add_option("out", request->out)->required();
  add_number(*command, "slice", request->slice, "")->required();
  add_number(*command, "tasks", request->tasks, "", 1)->required();
  command = add("autograde", "", [](Asked asked) {
    asked.rehearse ? classroom::rehearse_autograder()
                   : classroom::autograde(asked.submissions, asked.out);
    return int{judge::passed};
  });
  command->add_option("submission", request->submissions);
  command->add_option("results", request->out);
  command->add_flag("--rehearse", request->rehearse);
}

}  // namespace lab::cli
