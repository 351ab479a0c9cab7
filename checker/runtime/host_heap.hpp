// Stands in front of malloc, to know where each block of the host's heap ends. The first copy
// that the loader finds serves the process: the worker's, or else the runtime's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lab::runtime {

struct HeapBlock {
  std::uintptr_t start = 0;
  std::size_t size = 0;
  std::array<void*, 16> frames{};  // Of its allocation; null where they are not known.
};

}  // namespace lab::runtime

extern "C" {

// Keeps track of blocks from now on. Frames are slow to get, so only so many small blocks have any.
void labWatchHeap(int with_frames);
bool labIgnoreAllocations(bool ignore);  // Of the calling thread. Returns what was set before.
// The block that holds this address, or ends at it.
bool labFindHeapBlock(const void* address, lab::runtime::HeapBlock* found);
}
