// Challenge 26b. Merge. Read README.md first, then run: ./lab check 26b
#include <cstddef>

// Aligned, so that one load or store moves all of it.
struct alignas(8) Record {
  int key;
  int value;
};

// Merges a[0..a_size) and b[0..b_size) into out, by rising key. Each is sorted already, and a key
// may be any int. Records with equal keys keep their order, and those of a come before those of b.
// All pointers are device memory, aligned as cudaMalloc aligns, and each size is from 0 to 2^24.
// scratch ((a_size + b_size) / 64 + 1024 elements) arrives uninitialised.
void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* scratch) {
  // TODO: write a kernel above, and launch it here.
}
