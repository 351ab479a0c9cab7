// Challenge 20b. Window sums. Read README.md first, then run: ./lab check 20b
#include <cstddef>

// Sets *buffer to room for n elements on the host. `in` and `out` below both come from here.
void allocate_on_host(unsigned** buffer, std::size_t n) {
  // TODO: allocate the memory.
}

// Sets out[i] to in[i - radius] + ... + in[i + radius], and returns when all are there. Sums wrap
// round, as unsigned does, and what lies outside the array counts as 0. `in` and `out` are host
// memory. in_on_device and out_on_device are each room for n elements on the card, and arrive
// uninitialised, as `out` does. n is from 1 to 2^26, and radius from 0 to 256.
void window_sums(const unsigned* in, unsigned* out, std::size_t n, unsigned radius,
                 unsigned* in_on_device, unsigned* out_on_device) {
  // TODO: write a kernel above, and a pipeline of copies and launches here.
}
