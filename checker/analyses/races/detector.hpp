#pragma once

#include "analyses/races/conflict.hpp"

namespace lab::analyses {

// Finds two threads that reach the same memory, at least one to change it, in no fixed order.
class RaceDetector : public sim::Observer {
 public:
  enum Rule : std::uint8_t { with_exemptions, model_alone };

  explicit RaceDetector(Diagnostics& diagnostics, Rule rule = with_exemptions)
      : diagnostics_(diagnostics), rule_(rule) {}
  // For a buffer that nothing may write, where any write is reported by other means.
  static void ignore(const sim::Region& region);

  const HappensBefore& order() const { return happens_before_; }

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_synchronization(const sim::Synchronization& event) override;
  void on_signal(const sim::Signal& signal) override { happens_before_.signal(signal); }
  void on_exchange(const sim::Exchange& exchange) override {
    happens_before_.exchange(exchange.warp);
  }
  void on_access(const sim::Access& access) override;

 private:
  // One lane's access of one cell.
  struct Visit {
    const sim::Access& access;
    const Role& role;
    Thread thread;
    Record record;
    Time settled;     // Anything before this time is ordered, without a closer look.
    bool overwrites;  // It may replace its own thread's access unchecked.
    std::size_t most_records;
    Page* page = nullptr;
    std::size_t offset = 0;
  };

  Time settled_for(const sim::Access& access, const Thread& thread) const;
  void start_work(Visit& visit, History& history);
  bool is_never_written(const sim::Access& access, History& history) const;
  bool defer(const sim::Access& access, History& history, const Record& record);
  void enter_deferred(const sim::Region& region, History& history);
  sim::Mask list(const sim::Access& access, History& history, const Record& record) const;
  bool list_run(History& history, std::size_t offset, Page::WarpAccess own) const;
  void visit_lanes(const sim::Access& access, History& history, const Record& record);
  void make_cells(Page& page, const sim::Access& access) const;
  Record visit_strongly(Visit& visit, Record record, Cell& first);
  static void note_wait(const Visit& visit, Cell& first, const Offer& offer);
  bool visit_quickly(const Visit& visit, Cell& cell, const Record& record) const;
  void visit_cell(Visit& visit, Cell& cell);
  void check(Visit& visit, Cell& cell);
  bool is_race(const Conflict& conflict) const;
  static bool span_warps(const Record& first, const Record& second, const Visit& visit);
  bool is_covered(const Visit& visit, std::span<const Record> records) const;
  void remember(const Visit& visit, Cell& cell) const;

  Diagnostics& diagnostics_;
  Rule rule_;
  HappensBefore happens_before_;
  std::uint64_t launch_ = 0;
  const Roles* roles_ = nullptr;
  std::optional<std::vector<sim::Address>> written_pointers_;
};

}  // namespace lab::analyses
