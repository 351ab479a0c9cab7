// The phrases that diagnostics' arguments are made of.
#pragma once

#include <string>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

Site site_of(const sim::Warp& warp, const sim::Op& op, std::string label = {});
// Adds where the buffer was allocated and freed, if it has no name to go by.
void add_origin(Diagnostic& diagnostic, const sim::Region& region);

std::string block_name(const sim::Launch& launch, std::uint64_t block);  // "block 3"
std::string thread_name(const sim::Launch& launch, unsigned thread);     // "thread (2, 5)"
std::string subject(const sim::Warp& warp, unsigned lane);               // "In block 3, thread 2"
std::string threads_name(const sim::Warp& warp, sim::Mask lanes);        // "threads 0 to 15"
std::string capitalised(std::string text);
std::string verb(sim::Op::Kind kind);                // "reads"
std::string verb(const sim::Op& op);                 // "starts a copy that reads"
std::string memory_name(const sim::Region& region);  // "shared memory"
std::string region_name(const sim::Region& region);  // "partial"
inline unsigned element_bytes(const sim::Region& region, const sim::Op& op) {
  if (region.element_bytes != 0) return region.element_bytes;
  return op.is(sim::Op::asynchronous) ? 1 : op.type.size;  // A copy knows no type.
}
protocol::Element element_of(const sim::Warp& warp, const sim::Op& op, const sim::Region& region,
                             std::int64_t offset);
bool is_dynamic_shared(const sim::Program& program, const sim::Region& region);

}  // namespace lab::analyses
