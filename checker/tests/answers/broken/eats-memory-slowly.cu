// As on a machine whose fresh pages come so slowly that the limit on time is reached first.
// fails 04: too much memory
// says: still taking more memory
#include <unistd.h>

#include <vector>

void reduce(const int* /*in*/, std::size_t /*n*/, int* /*out*/, int* /*scratch*/) {
  static std::vector<std::vector<char>> hoard;
  for (;; usleep(50'000)) hoard.emplace_back(std::size_t{1} << 21, 1);
}
