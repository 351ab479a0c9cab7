#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "cli/study/diagnosis.hpp"
#include "config.hpp"
#include "judge/card.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

// The newest CUDA that the driver knows: 12040 for 12.4, and 0 if there is no driver.
int driver_version() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* function = driver ? dlsym(driver, "cuDriverGetVersion") : nullptr;
  int version = 0;
  return function && reinterpret_cast<int (*)(int*)>(function)(&version) == 0 ? version : 0;
}

bool has_nvidia_hardware() {
  std::error_code ignored;
  for (const fs::directory_entry& device : fs::directory_iterator("/sys/bus/pci/devices", ignored))
    if (support::read_file(device.path() / "vendor") == "0x10de\n" &&
        support::read_file(device.path() / "class").value_or("").starts_with("0x03"))
      return true;
  return false;
}

bool on_wsl() {
  return support::read_file("/proc/version").value_or("").find("icrosoft") != std::string::npos;
}

Diagnosis examine_driver(int version) {
  const int needed = std::stoi(config::cuda_version);  // Any driver of its major version will do.
  const std::string install = fmt::format(
      "install NVIDIA's driver for CUDA {} or newer{}.", needed,
      on_wsl() ? " in Windows, not inside WSL2, and run `wsl --shutdown`" : ", and restart");
  if (version == 0 && has_nvidia_hardware())
    return {"driver", Diagnosis::lacking, "this machine has an NVIDIA card, but no driver for it",
            "To use the card, " + install + " In a container, start it with `--gpus all`."};
  if (version == 0)
    return {"driver", Diagnosis::lacking, "none, which is right if you have no NVIDIA card",
            "If you do have one, " + install};
  const std::string name = fmt::format("for CUDA {}.{}", version / 1000, version % 1000 / 10);
  if (version / 1000 >= needed)
    return {"driver", Diagnosis::sound, name + ", which suits the toolkit"};
  const std::string or_else =
      version / 1000 == 12 ? " Or fetch a toolkit that suits it: ./lab setup --conda=12.9" : "";
  return {"driver", Diagnosis::lacking,
          fmt::format("{}, too old for the toolkit, {}", name, config::cuda_version),
          "To use the card, " + install + or_else};
}

Diagnosis examine_card(const Diagnosis& driver) {
  std::string why_not = "none can be used without a suitable driver";
  std::string remedy = "Every lesson works on the simulator alone. Times are then estimates.";
  if (driver.health == Diagnosis::sound) {
    if (const auto card = judge::find_card(why_not))
      return {"GPU", Diagnosis::sound,
              fmt::format("{}, compute capability {}.{}", card->name, card->architecture / 10,
                          card->architecture % 10)};
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"))
      remedy += fmt::format(" CUDA_VISIBLE_DEVICES is \"{}\", which may hide a card.", visible);
    remedy +=
        " `nvidia-smi` shows what the driver sees. After an upgrade of the driver, restart. On a "
        "cluster, ask for a node with a GPU.";
  }
  return {"GPU", Diagnosis::lacking, why_not, remedy};
}

}  // namespace

std::vector<Diagnosis> examine_gpu() {
  const Diagnosis driver = examine_driver(driver_version());
  return {driver, examine_card(driver)};
}

}  // namespace lab::cli
