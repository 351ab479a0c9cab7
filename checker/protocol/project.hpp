// What the processes under `lab exec` tell the lab, besides their reports. Each has a connection of
// its own to one socket.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocol/fields.hpp"

namespace lab::protocol {

inline constexpr const char* socket_variable = "KERNEL_LAB_SOCKET";
inline constexpr const char* target_variable = "KERNEL_LAB_TARGET";  // Holds a Target.

inline constexpr std::array architectures{75U, 80U, 86U, 89U, 90U};  // That cards can report.

struct Target {
  unsigned architecture = 0;
  bool specific = false;  // 90a, whatever the project names.
  bool chosen = false;    // By the user. If not, a card takes that of the code that it is given.
  unsigned card = 0;      // The machine's real one, which gets code too.
  LAB_FIELDS(architecture, specific, chosen, card)
};

// nvcc is about to compile for the simulator.
struct Compiling {
  std::vector<std::string> replaced;  // The architectures that the project named: "sm_60".
  LAB_MESSAGE("compiling", replaced)
};

struct Started {
  std::string program;
  int process = 0;
  LAB_MESSAGE("started", program, process)
};

// In place of that, from a child of `fork`, once it has something to report.
struct Forked {
  int process = 0;
  int parent = 0;
  LAB_MESSAGE("forked", process, parent)
};

// The cards report this capability, since the program was compiled for it.
struct Adopted {
  unsigned architecture = 0;
  LAB_MESSAGE("adopted", architecture)
};

// From now on, host addresses with this number above `file_shift` are offsets into this file.
struct Loaded {
  std::uint64_t number = 0;
  std::string file;
  LAB_MESSAGE("loaded", number, file)
};

// A file is loading a part of CUDA that the lab cannot stand in for. The process then exits.
struct Foreign {
  std::string file;
  std::string library;
  LAB_MESSAGE("foreign", file, library)
};

// The process waits for an empty line, so that its files are still there when its report is read.
struct Leaving {
  LAB_MESSAGE("leaving")
};

// The answer is a line of JSON, with the file's HostFrames.
struct WantsFrames {
  std::string file;
  LAB_MESSAGE("frames", file)
};

using Notice =
    std::variant<Compiling, Started, Forked, Adopted, Loaded, Foreign, Leaving, WantsFrames>;

inline sockaddr_un socket_address(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// A descriptor, or -1 if no lab listens.
inline int connect_to_lab() {
  const char* path = std::getenv(socket_variable);
  if (!path) return -1;
  const sockaddr_un address = socket_address(path);
  const int lab = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(lab, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return lab;
  close(lab);
  return -1;
}

}  // namespace lab::protocol
