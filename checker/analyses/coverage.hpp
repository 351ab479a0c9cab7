#pragma once

#include <map>
#include <optional>

#include "analyses/bitmap.hpp"
#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Records which words of some buffers the device reads, and where it first writes to them.
class Coverage : public sim::Observer {
 public:
  struct Use {
    Bitmap read;
    std::size_t words_read = 0;
    double words_projected = 0;  // What the whole grid would have read, had it not been sampled.
    std::optional<std::size_t> first_reread;
    std::optional<Site> read_at;
    std::optional<Site> reread_at;
    std::optional<Site> written_at;
    std::size_t words_before_launch = 0;
  };

  void watch(const sim::Region& region) { uses_[&region] = {}; }
  void clear() { uses_.clear(); }
  const std::map<const sim::Region*, Use>& uses() const { return uses_; }

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  std::map<const sim::Region*, Use> uses_;
};

}  // namespace lab::analyses
