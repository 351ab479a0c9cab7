#include "classroom/bwrap.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {
namespace {

// The only one that Ubuntu's AppArmor profile covers.
constexpr const char* systems_bwrap = "/usr/bin/bwrap";

std::vector<std::string> with_namespaces(const std::string& program) {
  std::vector<std::string> words{
      program,         "--die-with-parent",    "--unshare-pid", "--unshare-net", "--unshare-ipc",
      "--unshare-uts", "--unshare-cgroup-try", "--hostname",    "localhost"};
  if (geteuid() == 0)  // lab-confine gives up these two as well.
    words.insert(words.end(),
                 {"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"});
  return words;
}

support::Finished try_to_start(std::vector<std::string> words) {
  words.insert(words.end(),
               {"--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"});
  return support::run({words});
}

bool kernel_has(const char* setting, const char* value) {
  return support::trim(support::read_file(std::string("/proc/sys/") + setting).value_or("")) ==
         value;
}

std::string cure_for_refusal(const std::string& complaints) {
  const auto says = [&](const char* words) { return complaints.find(words) != std::string::npos; };
  std::string apparmor = fmt::format(
      "Ubuntu's AppArmor rules forbid a sandbox until they have a profile for it, and the profile "
      "covers only {}. An administrator can allow it with:\n"
      "  sudo apt-get install bubblewrap apparmor-profiles\n"
      "  sudo cp -n /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n"
      "  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
      systems_bwrap);
  if (kernel_has("kernel/apparmor_restrict_unprivileged_userns", "1")) return apparmor;
  if (complaints.empty()) return "bwrap is not installed. Its package is bubblewrap.";
  if (kernel_has("kernel/unprivileged_userns_clone", "0"))
    return "User namespaces are off. An administrator can allow them with:\n"
           "  sudo sysctl kernel.unprivileged_userns_clone=1";
  if (kernel_has("user/max_user_namespaces", "0"))
    return "User namespaces are off. An administrator can allow them with:\n"
           "  sudo sysctl user.max_user_namespaces=10000";
  // A container hides the setting, and the host's rules still hold.
  if (says("uid map: Permission denied") || says("RTM_NEWADDR"))
    return "That is how AppArmor refuses. " + apparmor;
  return "It needs unprivileged user namespaces, which most containers and some clusters turn off. "
         "On Ubuntu, the cause may be AppArmor.";
}

}  // namespace

std::vector<std::string> working_bwrap() {
  std::vector<std::string> programs = toolchain::find_programs("bwrap");
  if (access(systems_bwrap, X_OK) == 0) programs.emplace_back(systems_bwrap);
  std::set<std::filesystem::path> tried;
  std::string complaints;
  for (const std::string& program : programs) {
    if (!tried.insert(std::filesystem::canonical(program)).second) continue;
    std::vector<std::string> plain = with_namespaces(program);
    std::vector<std::string> strict = plain;  // Since bubblewrap 0.8.
    strict.insert(strict.end(), {"--unshare-user", "--disable-userns"});
    if (geteuid() != 0 && try_to_start(strict).ending.succeeded()) return strict;
    const support::Finished started = try_to_start(plain);
    if (started.ending.succeeded()) return plain;
    complaints += fmt::format("{} ({})\n", support::trim(started.output).substr(0, 400), program);
  }
  throw support::CannotJudge(complaints + cure_for_refusal(complaints));
}

}  // namespace lab::classroom
