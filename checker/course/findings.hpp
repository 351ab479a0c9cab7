// Findings, and the small tools, that the cases of many lessons need.
#pragma once

#include <random>

#include "course/grading/grading.hpp"

namespace lab::cases {

using namespace judge;
using namespace support;
using namespace toolchain;
using course::fail;
using course::Grading;
using course::grading;
using protocol::same_line;
using protocol::same_mistake;

std::mt19937_64 random_for(std::size_t n, unsigned round);

// The learner's line, if the site has one.
std::vector<Location> line_of(Site site, const std::string& label = {});
// For a function that the lesson's harness defines, as extern "C".
inline Function in_harness(const std::string& name) { return {name, {}, {}}; }

struct Attempt {
  Call call;
  std::optional<Finding> wrong;
};

// The line that writes the result, or failing that, the last launch.
std::optional<Site> last_write(const Call& call);
// Likewise, but the last such line. Earlier writes may be to a kernel's own bookkeeping.
std::optional<Site> final_write(Call call);
double sum_in(const Counters& counters, const std::vector<std::string>& names);
std::vector<Location> costliest_line(const Call& call, const std::vector<std::string>& counters);
// Fails the running row if any call so far has run code of Thrust's or CUB's.
void require_no_library();

Finding no_answer(std::optional<std::size_t> n = {});
Finding changed_input(const std::string& input, std::size_t n, const std::optional<Site>& where);
Finding work_on_host(const std::string& title, const std::string& input, std::size_t n,
                     const Site& copy);
// Says why element `at` of an output, the first that is wrong, was never written.
Finding unwritten(const std::string& name, std::size_t at, const Call& call);
// Fails the answers row if a fault has stopped the worker.
void require_alive(const Worker& worker, std::optional<std::size_t> n = {});
// Fails the faults row if the call keeps device memory.
void require_no_leak(const Call& call, const std::string& advice);

bool allocates_or_frees(const Event& call);
// The first call that allocates or frees, unless it does so from a pool that keeps its memory.
std::optional<Event> allocation_in(const Call& call);
std::string error_name(int code);

// The runtime's codes, for cases, which see no CUDA header.
enum Error : std::uint16_t {
  success = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_device = 101,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_failure = 719,
  unknown = 999,
};

// One struct that a harness fills in.
template <class T>
class Shared {
 public:
  explicit Shared(Worker& worker, const T& value = {})
      : worker_(worker), buffer_(worker.allocate_on_host(sizeof(T))) {
    worker.upload(buffer_, std::vector{value});
  }

  const Buffer& buffer() const { return buffer_; }
  std::uint64_t address() const { return buffer_.address; }
  T read() const { return worker_.download<T>(buffer_).at(0); }

 private:
  Worker& worker_;
  Buffer buffer_;
};

}  // namespace lab::cases
