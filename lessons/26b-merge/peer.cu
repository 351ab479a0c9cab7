// CUB's merge as an answer to the challenge, for ./lab bench. Older toolkits do not have it.
#include <cstddef>
#include <cub/device/device_merge.cuh>

struct alignas(8) Record {
  int key;
  int value;
};

struct ByKey {
  __device__ bool operator()(Record a, Record b) const { return a.key < b.key; }
};

void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* scratch) {
  std::size_t bytes = ((a_size + b_size) / 64 + 1024) * sizeof *scratch;
  cub::DeviceMerge::MergeKeys(scratch, bytes, a, static_cast<int>(a_size), b,
                              static_cast<int>(b_size), out, ByKey{});
}
