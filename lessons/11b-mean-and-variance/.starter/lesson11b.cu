// Challenge 11b. Mean and variance in one pass. Read README.md first.
#include <cstddef>

// Finds the mean and the population variance of in[0..n), in one pass, with Thrust or CUB.
// in is device memory, n is from 1 to 2^30, and every value is within a million of 0.
// mean and variance point to host memory, and must hold the results on return.
// With m the mean of the squares, the mean may be off by 1e-5 * sqrt(m), and the variance by 0.1%
// plus 1e-10 * m. A second call with the same n must neither allocate nor free.
void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance) {
  // TODO
}
