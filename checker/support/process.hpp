// Runs another program under limits, and leaves nothing of it behind.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "support/temporary.hpp"

namespace lab::support {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

struct Command {
  std::vector<std::string> arguments;  // The first is the program's full path.
  std::filesystem::path folder = {};
  std::map<std::string, std::string> environment = {};  // Added to the lab's own.
  bool with_channel = false;                            // A socket to the lab, as descriptor 3.
  std::size_t allocation_limit = 0;  // For each of its processes. CUDA cannot run under one.
  bool in_foreground = false;        // It uses the lab's own standard input, output and error.
  std::filesystem::path input = "/dev/null";  // Otherwise, its standard input.
};

struct Limits {
  double seconds = 60;
  std::size_t resident_bytes = std::numeric_limits<std::size_t>::max();
  std::size_t output_bytes = std::size_t{16} << 20;
  bool whole_family = false;  // Its descendants' memory counts too.
};

// For a stranger's code. `wrap` gives the command that runs another out of harm's way, and may let
// it write in its own folder and in `scratch`.
struct Confinement {
  std::function<Command(Command, const std::filesystem::path& scratch)> wrap;
  std::size_t resident_bytes = 0;
  std::size_t disk_bytes = 0;
};
// Holds for every process that is started from now on. They inherit no environment.
void confine(Confinement how);
bool is_confined();

struct Ending {
  enum Why : std::uint8_t { exited, signalled, time, memory, output, disk };
  Why why = exited;
  int code = 0;  // The exit status, or the signal.

  bool succeeded() const { return why == exited && code == 0; }
  int status() const { return why == exited ? code : 128 + code; }  // As a shell gives it.
};

class Process {
 public:
  static constexpr int channel_number = 3;

  explicit Process(Command command, const Limits& limits);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void renew(const Limits& limits);  // Starts the clock again.
  // Both give up, with false, once the process has ended.
  bool send(std::string_view bytes);
  bool receive(std::string& onto);
  bool wait_briefly();            // True if receive() would not block.
  void signal(int number) const;  // Its children get it too.
  pid_t id() const { return id_; }
  bool is_running();
  Ending finish();
  void share_interrupt();  // After Ctrl-C, passes it on, and gives the process a moment to tidy.
  Ending stop(Ending::Why why);
  std::string take_output();  // Standard output and error together, since the last time.
  std::size_t peak_resident_bytes() const { return peak_resident_bytes_; }  // As far as was seen.

 private:
  bool wait_for_channel(short events);
  void read_output();
  void check_limits();
  void weigh_family();
  bool has_exited() const;
  void reap();
  void refuse_outside_signal() const;

  std::optional<TemporaryFolder> scratch_;  // Only when confined.
  std::filesystem::path folder_;
  pid_t id_ = -1;
  Descriptor channel_;
  Descriptor output_pipe_;
  std::string output_;
  Limits limits_;
  std::chrono::steady_clock::time_point last_check_;
  std::chrono::steady_clock::time_point last_weighing_;
  std::size_t peak_resident_bytes_ = 0;
  std::optional<Ending> ending_;
};

struct Finished {
  Ending ending;
  std::string output;
};
Finished run(const Command& command, const Limits& limits = {});

[[noreturn]] void become(const std::vector<std::string>& arguments);  // In place of the lab.

std::string variable(const char* name);  // Of the environment. Empty if it is not set.

// After this, Ctrl-C makes every wait throw CannotJudge, so that folders and processes are cleared
// away. pass_on_interrupt() then ends the lab by the same signal.
void catch_interrupts();
bool is_interrupted();
void pass_on_interrupt();
void cancel_waits_with(std::stop_token token);  // Likewise, but only those of this thread.

}  // namespace lab::support
