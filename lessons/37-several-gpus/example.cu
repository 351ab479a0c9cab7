// A whole program around diffuse(), for ./lab debug, sanitize and profile. It uses up to four
// cards.
#include <algorithm>
#include <cstdio>

void allocate_plate(unsigned** buffer, std::size_t n);
void diffuse(const unsigned* in, unsigned* out, unsigned rows, unsigned columns, unsigned steps,
             unsigned cards);

int main() {
  constexpr unsigned side = 40;
  constexpr unsigned centre = side / 2 * side + side / 2;
  int cards = 0;
  cudaGetDeviceCount(&cards);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  for (unsigned** buffer : {&in, &out}) allocate_plate(buffer, side * side);
  std::fill_n(in, side * side, 0);
  in[centre] = 6400;

  diffuse(in, out, side, side, 2, std::min(cards, 4));
  std::printf("The centre is %u, and should be 2000.\n", out[centre]);
  for (unsigned* buffer : {in, out}) cudaFree(buffer);
}
