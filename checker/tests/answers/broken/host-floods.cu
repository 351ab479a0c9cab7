// fails 04: a flood of output
#include <cstdio>

// Long lines, so that the flood comes before the limit on time however slow each write is.
void reduce(const int* /*in*/, std::size_t n, int* /*out*/, int* /*scratch*/) {
  for (;;) std::printf("n is %4000zu\n", n);
}
