#include "analyses/coverage.hpp"

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

constexpr std::size_t word_bytes = 4;

std::size_t mark(Coverage::Use& use, std::size_t offset, std::size_t bytes) {
  const std::size_t added =
      use.read.insert(offset / word_bytes, (offset + bytes + word_bytes - 1) / word_bytes);
  use.words_read += added;
  return added;
}

}  // namespace

void Coverage::on_launch(const sim::Launch&) {
  for (auto& [region, use] : uses_) use.words_before_launch = use.words_read;
}

void Coverage::on_launch_end(const sim::Launch& launch) {
  for (auto& [region, use] : uses_)
    use.words_projected += double(use.words_read - use.words_before_launch) * launch.sample_scale();
}

void Coverage::on_access(const sim::Access& access) {
  if (uses_.empty()) return mute();
  if (!access.region.is_global()) return;
  const auto found = uses_.find(&access.region);
  if (found == uses_.end()) return;
  Use& use = found->second;
  std::optional<Site>& first = access.op.kind == sim::Op::load ? use.read_at : use.written_at;
  if (!first) first = site_of(access.warp, access.op);
  if (access.op.kind == sim::Op::store) return;

  const std::size_t bytes = access.op.bytes() * (access.contiguous ? sim::warp_size : 1);
  for (const unsigned lane : sim::each(access.contiguous ? 1 : access.lanes)) {
    const std::size_t word = access.offsets[lane] / word_bytes;
    if (!use.first_reread && use.read.contains(word)) {
      use.first_reread = word;
      use.reread_at = site_of(access.warp, access.op);
    }
    mark(use, access.offsets[lane], bytes);
  }
}

void Coverage::on_transfer(const sim::Transfer& transfer) {
  if (const auto from = uses_.find(transfer.from);
      from != uses_.end() && transfer.to && !transfer.to->host_can_read())
    from->second.words_projected +=
        double(mark(from->second, transfer.from_offset, transfer.bytes));
  if (const auto to = uses_.find(transfer.to); to != uses_.end() && !to->second.written_at)
    to->second.written_at = Site{"", {}, transfer.called_at};
}

}  // namespace lab::analyses
