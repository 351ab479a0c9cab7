// Runs a project's own command, and listens to every process that it starts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config.hpp"
#include "judge/card.hpp"
#include "judge/channel.hpp"
#include "judge/collector.hpp"
#include "protocol/control.hpp"
#include "protocol/json.hpp"
#include "protocol/project.hpp"
#include "protocol/wording.hpp"
#include "support/files.hpp"
#include "support/server.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/project/compilers.hpp"

namespace lab::judge {
namespace {

using Client = support::LineServer::Client;

// NVIDIA's are known by their names. Any other file that opens the driver has the static runtime.
Finding why_foreign(const protocol::Foreign& foreign) {
  const std::string name = std::filesystem::path(foreign.file).filename();
  if (name.starts_with("lib"))
    if (const auto lack = toolchain::why_library_is_refused(name.substr(3))) return *lack;
  const protocol::Words words = protocol::words_for(
      {.id = foreign.library.starts_with("libcudart") ? protocol::Id::other_cuda_version
                                                      : protocol::Id::static_runtime,
       .arguments = {{"file", support::shown_path(foreign.file)},
                     {"library", foreign.library},
                     {"version", config::cuda_version}}});
  return {words.kind, words.title, words.message, words.advice, {}, {}, {}, {}, words.id};
}

class ProjectReader {
 public:
  ProjectReader(Collector& collector, support::LineServer& server, Run::Project& project)
      : collector_(collector), server_(server), project_(project) {}

  // One process that cannot be simulated does not stop the others.
  void read(Client client, std::string_view text) try {
    client_ = client;
    const auto line = nlohmann::json::parse(text, nullptr, false);
    if (!line.is_object()) throw Garbled();
    if (protocol::is_one_of<protocol::Notice>(line))
      return std::visit(*this, protocol::decode<protocol::Notice>(line));
    std::optional<Crash> crash;
    collector_.read(line, program(), crash);
    if (crash)
      collector_.add_ending({support::Ending::signalled, crash->signal.value_or(0)}, *crash);
  } catch (const toolchain::Unsupported& lack) {
    add_obstacle(lack.finding);
  } catch (const Garbled&) {
    collector_.add(interference());
  }

  void operator()(const protocol::Compiling& compiling) {
    project_.compiled = true;
    project_.replaced.insert(compiling.replaced.begin(), compiling.replaced.end());
  }
  void operator()(const protocol::Started& started) {
    add_process(started.process, Program::built_in_place(started.program));
  }
  void operator()(const protocol::Forked& forked) {
    if (!clients_.contains(forked.parent)) throw Garbled();
    add_process(forked.process, programs_.at(clients_[forked.parent]));
  }
  void operator()(const protocol::Adopted& adopted) {
    collector_.run.adopted.insert(adopted.architecture);
  }
  void operator()(const protocol::Loaded& loaded) {
    program().add_binary(loaded.number, loaded.file);
  }
  void operator()(const protocol::Foreign& foreign) { add_obstacle(why_foreign(foreign)); }
  void operator()(const protocol::Leaving& /*unused*/) { server_.answer(client_, ""); }
  void operator()(const protocol::WantsFrames& wanted) {
    const support::Finished read = support::run({{config::symbols, wanted.file, "frames"}});
    server_.answer(client_, read.ending.succeeded() ? read.output : "");
  }

 private:
  Program& program() {
    if (!programs_.contains(client_)) throw Garbled();
    return programs_.at(client_);
  }
  void add_process(int id, const Program& program) {
    clients_[id] = client_;
    programs_.emplace(client_, program);
    if (!toolchain::is_cmakes_own(program.source().native()))
      project_.programs.push_back(support::shown_path(program.source()));
  }
  void add_obstacle(const Finding& obstacle) {
    Run& run = collector_.run;
    std::vector<Finding>& others = project_.other_obstacles;
    if (!run.obstacle)
      run.obstacle = obstacle;
    else if (run.obstacle->message != obstacle.message &&
             std::ranges::count(others, obstacle.message, &Finding::message) == 0)
      others.push_back(obstacle);
  }

  Collector& collector_;
  support::LineServer& server_;
  Run::Project& project_;
  std::map<Client, Program> programs_;
  std::map<int, Client> clients_;  // By process id.
  Client client_ = 0;
};

std::string joined_list(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ":" + second;
}

std::map<std::string, std::string> project_environment(const RunOptions& options,
                                                       const support::LineServer& server) {
  if (std::string_view(config::loader_hook).find(':') != std::string_view::npos)
    throw support::CannotJudge("exec cannot work from a folder with a colon in its path.");
  std::string why_no_card;
  const protocol::Target target{
      .architecture = options.compile.architecture.value_or(protocol::card::architecture),
      .specific = options.compile.specific,
      .chosen = options.compile.architecture.has_value(),
      .card = find_card(why_no_card).value_or(Card{}).architecture};
  const auto name_of = [](const char* file) { return std::filesystem::path(file).filename(); };
  return {
      {protocol::socket_variable, server.path()},
      {protocol::target_variable, protocol::one_line(target)},
      {protocol::program_variable,
       protocol::one_line(simulator_options(options, target.architecture))},
      {"LD_AUDIT", joined_list(config::loader_hook, support::variable("LD_AUDIT"))},
      // The hook finds it, since LD_PRELOAD cannot hold a space.
      {"LD_PRELOAD", joined_list(support::variable("LD_PRELOAD"), name_of(config::heap_library))},
      // With a hook, the loader lays out thread-local storage before it knows the libraries.
      {"GLIBC_TUNABLES",
       joined_list("glibc.rtld.optional_static_tls=32768", support::variable("GLIBC_TUNABLES"))},
      {"NVTX_INJECTION64_PATH", config::simulator},
      {"PATH",
       joined_list(support::variable("PATH"), std::filesystem::path(config::nvcc).parent_path())},
      // It would not see that the compiler is given other flags.
      {"CCACHE_DISABLE", "1"}};
}

void execute_project(const RunOptions& options, Collector& collector, Run::Project& project) {
  support::LineServer server;
  support::Command command{
      {"/bin/sh", "-c", R"(exec "$@")", "lab"}, {}, project_environment(options, server)};
  command.arguments.insert(command.arguments.end(), options.arguments.begin(),
                           options.arguments.end());
  command.in_foreground = true;
  support::Process process(command, {.seconds = std::numeric_limits<double>::infinity()});
  ProjectReader reader(collector, server, project);
  const auto read = [&](Client client, std::string_view line) { reader.read(client, line); };
  try {
    while (process.is_running()) server.serve(read);
    while (server.serve(read) && !support::is_interrupted()) {
    }
  } catch (const support::CannotJudge&) {
    process.share_interrupt();  // So that make removes a file that is half written.
    throw;
  }
  collector.run.program_status = process.finish().status();
}

}  // namespace

Run run_command(const RunOptions& options, const Found& found) {
  Collector collector(options, found);
  Run::Project& project = collector.run.project.emplace(Run::Project{options.arguments});
  collector.run.architecture = options.compile.architecture.value_or(protocol::card::architecture);
  collector.run.knows_spills = false;
  try {
    execute_project(options, collector, project);
  } catch (const std::exception& error) {
    collector.run.obstacle = obstacle_from(error);
  }
  return collector.finish();
}

}  // namespace lab::judge
