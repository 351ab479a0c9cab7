#include "analyses/survey.hpp"

#include <algorithm>
#include <utility>

namespace lab::analyses {
namespace {

constexpr std::size_t most_spans = 200'000;
constexpr std::size_t most_unmerged_spans = 4'000'000;

void merge(Survey::Spans& spans) {
  std::ranges::sort(spans);
  Survey::Spans merged;
  for (const auto& span : spans) {
    if (merged.empty() || merged.back().second < span.first) merged.push_back(span);
    merged.back().second = std::max(merged.back().second, span.second);
  }
  if (merged.size() > most_spans)
    merged.erase(merged.begin() + most_spans / 2, merged.end() - most_spans / 2);
  spans = std::move(merged);
}

void add_span(Survey::Reach& reach, std::size_t first, std::size_t bytes) {
  reach.first = std::min(reach.first, first);
  reach.last = std::max(reach.last, first + bytes);
  reach.launch_bytes += bytes;
  if (!reach.spans.empty() && reach.spans.back().second == first)
    reach.spans.back().second += bytes;
  else
    reach.spans.emplace_back(first, first + bytes);
  if (reach.spans.size() == most_unmerged_spans) merge(reach.spans);
}

}  // namespace

std::map<const sim::Region*, Survey::Reach> Survey::finish() {
  for (auto& [region, reach] : reaches_) merge(reach.spans);
  return std::exchange(*this, {}).reaches_;
}

void Survey::on_launch(const sim::Launch&) {
  blocks_talk_ = false;
  blocks_before_ = block_;
  // A block that this launch leaves out could overwrite what an earlier launch wrote.
  for (auto& [region, reach] : reaches_)
    if (!reach.is_input) reach.spans.clear();
}

void Survey::on_launch_end(const sim::Launch& launch) {
  left_out_blocks_ |= launch.sampled;
  for (auto& [region, reach] : reaches_) {
    if (reach.launch_bytes != 0) reach.blocks_run += block_ - blocks_before_;
    reach.projected_bytes += double(std::exchange(reach.launch_bytes, 0)) * launch.sample_scale();
    if (!reach.is_input && (missed_results_ || (blocks_talk_ && left_out_blocks_)))
      reach.spans.clear();
  }
}

void Survey::on_access(const sim::Access& access) {
  if (reaches_.empty()) return mute();
  if (!access.region.is_global()) return;
  const auto found = reaches_.find(&access.region);
  const bool is_input = found != reaches_.end() && found->second.is_input;
  if (!is_input) {
    blocks_talk_ |= access.op.order != sim::Order::weak;
    missed_results_ |= left_out_blocks_ && access.op.kind != sim::Op::store;
  }
  if (found == reaches_.end() || is_input != (access.op.kind == sim::Op::load)) return;
  Reach& reach = found->second;
  reach.blocks += std::exchange(reach.last_block, block_) != block_;
  const std::size_t bytes = access.op.bytes() * (access.contiguous ? sim::warp_size : 1);
  for (const unsigned lane : sim::each(access.contiguous ? 1 : access.lanes))
    add_span(reach, access.offsets[lane], bytes);
}

void Survey::on_transfer(const sim::Transfer& transfer) {
  const auto from = reaches_.find(transfer.from);
  if (from != reaches_.end() && from->second.is_input)
    from->second.copied = true;
  else
    missed_results_ |= left_out_blocks_ && transfer.from != nullptr;
  if (const auto to = reaches_.find(transfer.to); to != reaches_.end()) {
    to->second.copied = true;
    to->second.spans.clear();
  }
}

}  // namespace lab::analyses
