#include "cli/program.hpp"

#include <fmt/ranges.h>

#include <cctype>

#include "cli/numbers.hpp"
#include "cli/study/suggestions.hpp"
#include "judge/card_file.hpp"
#include "protocol/wording.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

constexpr unsigned most_gpus = 8;

void require_name(const char* option, const std::string& text, std::string_view name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    throw support::UsageError(fmt::format(
        "{} takes a name of letters, digits and underscores, not \"{}\".", option, text));
}

void require_kind(const std::string& kind) {
  if (const std::set<std::string> kinds = protocol::finding_kinds(); !kinds.contains(kind))
    throw support::UsageError(fmt::format("--ignore knows no kind \"{}\". The kinds are {}.", kind,
                                          fmt::join(kinds, ", ")));
}

unsigned standard_named(const std::string& text) {
  for (const unsigned known : {11, 14, 17, 20})
    if (text == fmt::format("c++{}", known) || text == std::to_string(known)) return known;
  throw support::UsageError(
      fmt::format("-std takes c++11, c++14, c++17 or c++20, not \"{}\".", text));
}

void require_linkable(const std::vector<std::filesystem::path>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    const std::string name = support::shown_path(*file);
    if (file->extension() != ".cu" && !toolchain::is_host_source(*file))
      throw support::UsageError(fmt::format(
          "{} is no .cu, .cpp, .cc, .cxx or .c file. A header needs no naming, and the program's "
          "own arguments follow --.",
          name));
    if (std::find(files.begin(), file, *file) != file)
      throw support::UsageError(fmt::format("{} is named twice.", name));
  }
}

bool names_a_file(const std::string& word) { return std::filesystem::path(word).has_extension(); }

}  // namespace

std::vector<CLI::Option*> add_build_options(CLI::App& command, ProgramRequest& request) {
  toolchain::CompileOptions& compile = request.options.compile;
  const auto add_list = [&](const char* name, auto& list, const char* type, const char* help) {
    return command.add_option(name, list, help)->type_name(type)->allow_extra_args(false);
  };
  const auto set_standard = [&](const std::string& text) {
    compile.standard = standard_named(text);
  };
  return {
      add_list("-D", compile.defines, "NAME[=VALUE]", "Define a macro"),
      add_list("-I", request.include_folders, "FOLDER", "Look for headers here too"),
      add_list("-l", compile.libraries, "NAME", "Link a library, such as cuda"),
      command.add_flag("-G", compile.device_debug, "Build device code for debugging, unoptimised"),
      command.add_flag("--use_fast_math", compile.fast_math, "As nvcc's option"),
      command.add_flag("--rdc", compile.relocatable, "Compile device code as relocatable"),
      command.add_option_function<std::string>("--std", set_standard, "The version of C++")
          ->type_name("c++17|c++20")};
}

std::vector<CLI::Option*> add_card_options(CLI::App& command, judge::RunOptions& options) {
  const auto set_architecture = [&](const std::string& text) {
    options.compile.architecture = toolchain::architecture_named(text);
    options.compile.specific = text.ends_with('a');
    if (!options.compile.architecture)
      throw support::UsageError(
          fmt::format("--arch takes 75, 80, 86, 89, 90 or 90a, not \"{}\".", text));
  };
  return {command
              .add_option_function<std::string>(
                  "--arch", set_architecture,
                  "Simulate a card of this compute capability, and compile for it")
              ->type_name("75|80|86|89|90|90a"),
          add_number(command, "--gpus", options.devices, "Simulate this many cards", 1, most_gpus),
          command
              .add_option("--patience", options.patience,
                          "Multiply the limits on simulated work by this")
              ->check(CLI::Range(1, 1'000'000)),
          command.add_option("--ignore", options.ignored_kinds, "Silence findings of this kind")
              ->type_name("KIND")
              ->allow_extra_args(false)
              ->each(require_kind)};
}

CLI::Option* add_card_model_option(CLI::App& command, judge::RunOptions& options) {
  return command
      .add_option_function<std::string>(
          "--card",
          [&](const std::string& file) { options.card_model = judge::read_card_model(file); },
          "Estimate for the card that ./lab calibrate has described here")
      ->type_name("FILE");
}

judge::RunOptions checked(const ProgramRequest& request) {
  judge::RunOptions options = request.options;
  for (const std::string& file : request.files)
    support::require_source(options.files.emplace_back(support::full_path(file)));
  if (options.files.size() > 1) require_linkable(options.files);
  for (const std::string& define : options.compile.defines)
    require_name("-D", define, define.substr(0, define.find_first_of("=(")));
  for (const std::string& library : options.compile.libraries) require_name("-l", library, library);
  for (const std::string& folder : request.include_folders) {
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
      throw support::UsageError(fmt::format("-I names no folder: {}.", folder));
    options.compile.include_folders.push_back(std::filesystem::canonical(folder));
  }
  return options;
}

void add_lesson_or_program(CLI::App& command, Subject& subject,
                           const std::vector<std::string>& after_dashes) {
  ProgramRequest& program = subject.program;
  CLI::Option* named =
      command.add_option("lesson", "5, 05, 06b or lesson05; or the files of a whole program")
          ->required()
          ->expected(1, -1)
          ->allow_extra_args();
  add_answer_options(command, subject);
  std::vector<CLI::Option*> for_files = add_build_options(command, program);
  std::ranges::copy(add_card_options(command, program.options), std::back_inserter(for_files));
  for (CLI::Option* option : for_files) option->group("For a whole program");
  command.parse_complete_callback([=, &subject, &program] {
    const std::vector<std::string>& words = named->results();
    if (names_a_file(words[0])) {
      if (subject.solution) throw support::UsageError("--solution goes with a lesson, not a file.");
      program.files = words;
      program.options.arguments = after_dashes;
      return;
    }
    require_lesson(subject.lesson = words[0]);
    if (words.size() > 1 || !after_dashes.empty())
      throw support::UsageError("Name one lesson, with no arguments of its own.");
    for (const CLI::Option* option : for_files)
      if (option->count() != 0)
        throw support::UsageError(
            fmt::format("{} goes with a whole program's file, not a lesson.", option->get_name()));
  });
}

}  // namespace lab::cli
