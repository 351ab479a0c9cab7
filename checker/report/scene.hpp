// All that a page of pictures is drawn from.
#pragma once

#include <memory>

#include "judge/call.hpp"

namespace lab::report {

struct RecordedCall {
  judge::Call call;
  std::shared_ptr<const toolchain::Program> program;
};

struct Rung {
  struct Time {
    std::optional<double> us;
    bool estimated = true;
    std::size_t size = 0;
    std::string why_none = {};
  };

  std::string lesson;  // Empty for CUB.
  std::string title;
  std::optional<Time> own;
  Time reference;  // The solution's, or CUB's.
};

struct Benchmarked {
  std::string json;         // Of its last run. Empty if there has been none.
  bool is_current = false;  // That run was of this very text.
};

struct LineCode {
  std::string kernel;
  std::vector<std::string> ptx = {};
  std::vector<std::string> sass = {};
};

struct Scene {
  std::string file;
  std::optional<judge::Verdict> verdict = {};  // Of a lesson,
  std::optional<judge::Run> run = {};          // or of a whole program.
  std::vector<RecordedCall> calls = {};        // The first is drawn in full.
  std::optional<RecordedCall> solution = {};   // Its call with the same input.
  std::vector<Rung> ladder = {};
  std::optional<Benchmarked> bench = {};  // If the lesson has a benchmark.
  std::map<protocol::SourceLine, std::vector<LineCode>> code = {};
  bool lacks_disassembler = false;
};

// For a whole program, which is one call.
inline judge::Listener listener_for(Scene& scene, judge::RecordOptions record) {
  return {std::move(record), [&](const judge::Call& call, const toolchain::Program& program) {
            scene.calls.push_back({call, std::make_shared<toolchain::Program>(program)});
          }};
}

std::string to_page(const Scene& scene);      // Self-contained HTML, under 2 MB.
std::string to_perfetto(const Scene& scene);  // The first call's timeline, as trace events.

}  // namespace lab::report
