#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classroom/by_hand/requests.hpp"

namespace lab::cli {

struct GradeRequest {
  std::string assignment;
  std::string submissions;
  std::string out;
  std::optional<std::string> gradebook;
  std::optional<std::string> column;
  std::vector<std::string> regrade;
  std::vector<std::string> late;
  std::vector<std::string> on_time;
  std::vector<std::string> exposed;
  std::optional<std::uint64_t> seed;
  unsigned jobs = 0;  // 0 is one for each core.
  bool fix = false;
  bool regrade_all = false;
  bool no_gpu = false;
  bool no_sandbox = false;
  bool slurm = false;
  std::size_t tasks = 8;
  std::vector<std::string> sbatch_options;
};

int grade(const GradeRequest& request);
int grade_slice(const std::string& out, std::size_t index, std::size_t count);

struct MarkRequest : classroom::HandRequest {
  std::string folder;
  std::optional<std::string> from;
};
int mark_by_hand(const MarkRequest& request);

int assign(const std::string& assignment, const std::string& out, bool gradescope);
int submit(const std::optional<std::string>& out);

int new_lesson(const std::string& name, const std::string& title,
               const std::optional<std::string>& course);
struct VerifyOptions {
  bool no_gpu = false;
  bool mutants = false;
  unsigned jobs = 0;  // 0 is one for each core.
};
int verify(const std::vector<std::string>& names, const std::optional<std::string>& course,
           const VerifyOptions& options);

}  // namespace lab::cli
