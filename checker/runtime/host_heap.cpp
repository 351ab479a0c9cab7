#include "runtime/host_heap.hpp"

#include <execinfo.h>
#include <pthread.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

using lab::runtime::HeapBlock;
using Frames = decltype(HeapBlock::frames);

constexpr std::size_t large_block = 4096;

struct Heap {
  std::mutex mutex;
  std::map<std::uintptr_t, std::size_t> sizes;
  std::map<std::uintptr_t, Frames> frames;
  int frames_left = 0;
};

std::atomic<Heap*> heap = nullptr;
// Any other model of thread-local storage may itself call malloc.
[[gnu::tls_model("initial-exec")]] thread_local bool ignored = false;
[[gnu::tls_model("initial-exec")]] thread_local bool inside = false;  // The tables allocate too.

template <class Action>
void with_heap(Action action) {
  Heap* known = heap;
  if (!known || inside) return;
  inside = true;
  {
    const std::lock_guard lock(known->mutex);
    action(*known);
  }
  inside = false;
}

void* track(void* block, std::size_t size) {
  if (!block || ignored) return block;
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  bool wants_frames = false;
  with_heap([&](Heap& known) {
    known.sizes[start] = size;
    wants_frames = size >= large_block || known.frames_left > 0;
    known.frames_left -= known.frames_left > 0;
  });
  if (!wants_frames) return block;
  // Outside the lock, since the unwinder takes the loader's.
  Frames frames{};
  ignored = true;
  backtrace(frames.data(), frames.size());
  ignored = false;
  with_heap([&](Heap& known) { known.frames[start] = frames; });
  return block;
}

void untrack(void* block) {
  if (!block) return;
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  with_heap([&](Heap& known) {
    if (known.sizes.erase(start) != 0) known.frames.erase(start);
  });
}

}  // namespace

extern "C" {

void labWatchHeap(int with_frames) {
  if (!heap) {
    void* frame = nullptr;
    backtrace(&frame, 1);  // The first one loads a library, which malloc must not do.
    heap = new Heap;
    const auto resume = [] {
      heap.load()->mutex.unlock();
      inside = false;
    };
    pthread_atfork(
        [] {
          inside = true;
          heap.load()->mutex.lock();
        },
        resume, resume);
  }
  with_heap([&](Heap& known) { known.frames_left = with_frames; });
}

bool labIgnoreAllocations(bool ignore) { return std::exchange(ignored, ignore); }

bool labFindHeapBlock(const void* address, HeapBlock* found) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  bool holds = false;
  with_heap([&](Heap& known) {
    const auto after = known.sizes.upper_bound(at);
    if (after == known.sizes.begin()) return;
    const auto [start, size] = *std::prev(after);
    holds = at - start <= size;
    const auto frames = known.frames.find(start);
    *found = {start, size, frames == known.frames.end() ? Frames{} : frames->second};
  });
  return holds;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* malloc(std::size_t size) noexcept { return track(__libc_malloc(size), size); }

void* calloc(std::size_t count, std::size_t size) noexcept {
  return track(__libc_calloc(count, size), count * size);
}

void* realloc(void* block, std::size_t size) noexcept {
  untrack(block);
  return track(__libc_realloc(block, size), size);
}

void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  return realloc(block, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return track(__libc_memalign(alignment, size), size);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return aligned_alloc(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* made = aligned_alloc(alignment, size);
  if (!made) return ENOMEM;
  *block = made;
  return 0;
}

void free(void* block) noexcept {
  untrack(block);
  __libc_free(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
