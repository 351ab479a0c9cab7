// Kernels from text processing, graphs, finance, signal processing, geometry and simulation.
#include "corpus.cuh"

namespace {
unsigned char* bytes(Case& c, size_t n) {
  return c.array(n, [](size_t i) { return static_cast<unsigned char>(scramble(i)); });
}
// Where each of `count` runs starts, and where the last one ends.
std::vector<int> run_starts(int count, int shortest, int longest) {
  std::vector<int> starts(count + 1);
  for (int i = 0; i < count; ++i)
    starts[i + 1] = starts[i] + shortest + static_cast<int>(scramble(i) % (longest - shortest + 1));
  return starts;
}
}  // namespace

__global__ void encode_base64(const unsigned char* in, char* out, int triples) {
  const char* alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const int i = thread_index();
  if (i >= triples) return;
  const unsigned bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
  for (int k = 0; k < 4; ++k) out[4 * i + k] = alphabet[bits >> (18 - 6 * k) & 63];
}
CASE(base64_encoding) {
  constexpr int triples = 15'000'000;
  const unsigned char* in = bytes(c, 3 * triples);
  char* out = c.zeros<char>(4 * triples);
  c.cold([=] { encode_base64<<<(triples + 511) / 512, 512>>>(in, out, triples); });
}

constexpr int automaton_states = 64;
__global__ void match_lines(const unsigned char* text, const int* starts,
                            const unsigned char* transitions, int* matches, int lines) {
  __shared__ unsigned char next[automaton_states * 128];
  for (int i = threadIdx.x; i < automaton_states * 128; i += blockDim.x)
    next[i] = transitions[i] % automaton_states;
  __syncthreads();
  const int line = thread_index();
  if (line >= lines) return;
  int state = 0, found = 0;
  for (int i = starts[line]; i < starts[line + 1]; ++i) {
    state = next[state * 128 + (text[i] & 127)];
    found += state == automaton_states - 1;
  }
  matches[line] = found;
}
CASE(automaton_over_log_lines) {
  constexpr int lines = 180'000;
  const std::vector<int> offsets = run_starts(lines, 30, 200);
  const int* starts = c.upload(offsets);
  const unsigned char *text = bytes(c, offsets.back()),
                      *transitions = bytes(c, automaton_states * 128);
  int* matches = c.zeros<int>(lines);
  c.cold([=] {
    match_lines<<<(lines + 255) / 256, 256>>>(text, starts, transitions, matches, lines);
  });
}

__global__ void common_neighbours(const int* starts, const int* neighbours, const int* sources,
                                  int* counts, int edges) {
  const int edge = thread_index();
  if (edge >= edges) return;
  const int from = sources[edge], to = neighbours[edge];
  const int left_end = starts[from + 1], right_end = starts[to + 1];
  int count = 0;
  for (int left = starts[from], right = starts[to]; left < left_end && right < right_end;) {
    const int a = neighbours[left], b = neighbours[right];
    count += a == b;
    left += a <= b;
    right += b <= a;
  }
  counts[edge] = count;
}
CASE(triangles_by_merging_lists) {
  constexpr int vertices = 60'000;
  const std::vector<int> offsets = run_starts(vertices, 4, 30);
  const int edges = offsets.back();
  std::vector<int> froms(edges), tos(edges);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    // One neighbour from each band keeps the list sorted and free of repeats.
    const int first = offsets[vertex], degree = offsets[vertex + 1] - first,
              band = vertices / degree;
    for (int k = 0; k < degree; ++k) {
      froms[first + k] = vertex;
      tos[first + k] = k * band + static_cast<int>(scramble(first + k) % band);
    }
  }
  const int *starts = c.upload(offsets), *neighbours = c.upload(tos), *sources = c.upload(froms);
  int* counts = c.zeros<int>(edges);
  c.cold([=] {
    common_neighbours<<<(edges + 127) / 128, 128>>>(starts, neighbours, sources, counts, edges);
  });
}

__global__ void relax_roads(const int3* roads, const int* distances, int* improved, int n) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
    const int3 road = roads[i];
    const int offer = distances[road.x] + road.z;
    if (offer < distances[road.y]) atomicMin(&improved[road.y], offer);
  }
}
CASE(bellman_ford_round) {
  constexpr int towns = 2'000'000, n = 4 * towns;
  const int3* roads = c.array(n, [](size_t i) {
    const int from = static_cast<int>(i / 4);
    return int3{from, static_cast<int>((from + 1 + scramble(i) % 3000) % towns),
                static_cast<int>(1 + scramble(i + n) % 400)};
  });
  const int* distances =
      c.array(towns, [](size_t i) { return static_cast<int>(scramble(i) % 1000); });
  int* improved = c.zeros<int>(towns);
  c.cold([=] { relax_roads<<<792, 640>>>(roads, distances, improved, n); },
         [=] {
           must(cudaMemcpy(improved, distances, towns * sizeof(int), cudaMemcpyDeviceToDevice));
         });
}

__global__ void american_puts(const float* strikes, float* prices) {
  constexpr int steps = 255;
  constexpr float rise = 0.015F, discount = 0.9998F, chance = 0.503F;
  __shared__ float values[2][steps + 1];
  const int node = threadIdx.x;
  const float strike = 80 + 40 * strikes[blockIdx.x], growth = expf(rise);
  float spot = 100 * expf(rise * (2 * node - steps));
  values[steps % 2][node] = fmaxf(strike - spot, 0);
  for (int step = steps - 1; step >= 0; --step) {
    __syncthreads();
    if (node > step) continue;
    const float* later = values[(step + 1) % 2];
    spot *= growth;
    const float held = discount * (chance * later[node + 1] + (1 - chance) * later[node]);
    values[step % 2][node] = fmaxf(held, strike - spot);
  }
  if (node == 0) prices[blockIdx.x] = values[0][0];
}
CASE(binomial_tree_american_puts) {
  constexpr int options = 900;
  const float* strikes = c.floats(options);
  float* prices = c.zeros<float>(options);
  c.cold([=] { american_puts<<<options, 256>>>(strikes, prices); });
}

__global__ void bond_yields(const double* prices, const int* periods, double* yields, int n) {
  constexpr double coupon = 2.5;
  const int i = thread_index();
  if (i >= n) return;
  double low = 0, high = 0.5;
  for (int round = 0; round < 36; ++round) {
    const double rate = (low + high) / 2, discount = 1 / (1 + rate);
    double value = 100;
    for (int period = 0; period < periods[i]; ++period) value = (value + coupon) * discount;
    (value > prices[i] ? low : high) = rate;
  }
  yields[i] = low + high;
}
CASE(bond_yields_by_bisection) {
  constexpr int n = 110'000;
  const double* prices = c.array(n, [](size_t i) { return 80 + 24.0 * fraction(i); });
  const int* periods =
      c.array(n, [](size_t i) { return static_cast<int>(2 + scramble(i + n) % 59); });
  double* yields = c.zeros<double>(n);
  c.cold([=] { bond_yields<<<(n + 95) / 96, 96>>>(prices, periods, yields, n); });
}

__global__ void low_pass(const float* in, float* out, int samples) {
  constexpr int sections = 4;
  constexpr float gain = 0.0675F, first_pole = -1.143F, second_pole = 0.4128F;
  const int base = thread_index() * samples;
  float2 delays[sections] = {};
  for (int t = 0; t < samples; ++t) {
    float signal = in[base + t];
    for (float2& delay : delays) {
      const float filtered = gain * signal + delay.x;
      delay.x = 2 * gain * signal - first_pole * filtered + delay.y;
      delay.y = gain * signal - second_pole * filtered;
      signal = filtered;
    }
    out[base + t] = signal;
  }
}
CASE(biquad_cascade_per_channel) {
  constexpr int channels = 4096, samples = 600;
  const float* in = c.floats(channels * samples);
  float* out = c.zeros<float>(channels * samples);
  c.cold([=] { low_pass<<<channels / 32, 32>>>(in, out, samples); });
}

__global__ void back_project(const float* sinogram, const float2* directions, float* image,
                             int side, int angles, int detectors) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const float across = x - side / 2.0F, down = y - side / 2.0F;
  float sum = 0;
  for (int angle = 0; angle < angles; ++angle) {
    const float2 direction = directions[angle];
    const float place = across * direction.x + down * direction.y + detectors / 2.0F;
    const int cell = static_cast<int>(place);
    const float* pair = sinogram + angle * detectors + cell;
    sum += pair[0] + (place - cell) * (pair[1] - pair[0]);
  }
  image[y * side + x] = sum / angles;
}
CASE(tomography_back_projection_warm) {
  // The detector is wider than the image's diagonal, so every ray lands on it.
  constexpr int side = 512, angles = 180, detectors = 736;
  const float* sinogram = c.floats(angles * detectors);
  const float2* directions = c.array(angles, [](size_t i) {
    const float angle = 3.14159265F * static_cast<float>(i) / angles;
    return float2{cosf(angle), sinf(angle)};
  });
  float* image = c.zeros<float>(side * side);
  c.warm([=] {
    back_project<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(sinogram, directions, image, side,
                                                               angles, detectors);
  });
}

__global__ void inside_polygon(const float2* points, const float2* corners, bool* inside, int sides,
                               int n) {
  extern __shared__ float2 outline[];
  for (int i = threadIdx.x; i < sides; i += blockDim.x) outline[i] = corners[i];
  __syncthreads();
  const int i = thread_index();
  if (i >= n) return;
  const float2 point = points[i];
  float2 from = outline[sides - 1];
  bool odd = false;
  for (int k = 0; k < sides; ++k) {
    const float2 to = outline[k];
    if ((from.y > point.y) != (to.y > point.y) &&
        point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y))
      odd = !odd;
    from = to;
  }
  inside[i] = odd;
}
CASE(points_in_polygon) {
  constexpr int n = 300'000, sides = 150;
  const float2* points = c.array(n, [](size_t i) { return float2{fraction(i), fraction(i + n)}; });
  const float2* corners = c.array(sides, [](size_t i) {
    const float angle = 6.2831853F * static_cast<float>(i) / sides,
                radius = 0.35F + 0.15F * fraction(i);
    return float2{0.5F + radius * cosf(angle), 0.5F + radius * sinf(angle)};
  });
  bool* inside = c.zeros<bool>(n);
  c.cold([=] {
    inside_polygon<<<(n + 767) / 768, 768, sides * sizeof(float2)>>>(points, corners, inside, sides,
                                                                     n);
  });
}

__global__ void vote_for_lines(const short2* edge_pixels, int* votes, int reach, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const short2 pixel = edge_pixels[i];
  for (int degrees = 0; degrees < 180; ++degrees) {
    float sine = 0, cosine = 0;
    sincospif(degrees / 180.0F, &sine, &cosine);
    const int distance = __float2int_rn(pixel.x * cosine + pixel.y * sine);
    atomicAdd(&votes[degrees * 2 * reach + reach + distance], 1);
  }
}
CASE(hough_line_votes) {
  constexpr int n = 40'000, reach = 2208, cells = 180 * 2 * reach;
  const short2* edge_pixels = c.array(n, [](size_t i) {
    return short2{static_cast<short>(scramble(i) % 1920), static_cast<short>(i * 1080 / n)};
  });
  int* votes = c.zeros<int>(cells);
  c.cold([=] { vote_for_lines<<<(n + 63) / 64, 64>>>(edge_pixels, votes, reach, n); },
         fill_bytes(votes, cells * sizeof(int)));
}

__global__ void move_cloth(const float4* __restrict__ now, const float4* __restrict__ before,
                           float4* __restrict__ after, int side) {
  constexpr float stiffness = 0.05F, damping = 0.99F, gravity = -0.001F;
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  const float4 here = now[y * side + x], was = before[y * side + x];
  float3 force{0, 0, gravity};
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) {
      if ((dx == 0 && dy == 0) || x + dx < 0 || x + dx >= side || y + dy < 0 || y + dy >= side)
        continue;
      const float4 other = now[(y + dy) * side + x + dx];
      const float3 gap{other.x - here.x, other.y - here.y, other.z - here.z};
      const float rest = dx != 0 && dy != 0 ? 1.4142136F : 1;
      const float pull =
          stiffness * (1 - rest * rsqrtf(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z));
      force = {force.x + pull * gap.x, force.y + pull * gap.y, force.z + pull * gap.z};
    }
  after[y * side + x] = {here.x + damping * (here.x - was.x) + here.w * force.x,
                         here.y + damping * (here.y - was.y) + here.w * force.y,
                         here.z + damping * (here.z - was.z) + here.w * force.z, here.w};
}
CASE(cloth_springs_verlet) {
  constexpr int side = 1600;
  const auto knot = [](size_t i) {
    const size_t row = i / side;
    return float4{static_cast<float>(i % side), static_cast<float>(row), fraction(i), 1};
  };
  const float4 *now = c.array(side * side, knot), *before = c.array(side * side, knot);
  float4* after = c.zeros<float4>(side * side);
  c.cold([=] { move_cloth<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(now, before, after, side); });
}

__device__ void quarter_round(unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
  const auto mix = [](unsigned& sum, unsigned term, unsigned& word, int turn) {
    sum += term;
    word ^= sum;
    word = word << turn | word >> (32 - turn);
  };
  mix(a, b, d, 16);
  mix(c, d, b, 12);
  mix(a, b, d, 8);
  mix(c, d, b, 7);
}
__global__ void chacha20(const unsigned* seed, const uint4* plain, uint4* cipher, int chunks) {
  const int chunk = thread_index();
  if (chunk >= chunks) return;
  unsigned start[16], s[16];
  for (int k = 0; k < 16; ++k) s[k] = start[k] = k == 12 ? chunk : seed[k];
  for (int round = 0; round < 10; ++round) {
    for (int k = 0; k < 4; ++k) quarter_round(s[k], s[4 + k], s[8 + k], s[12 + k]);
    for (int k = 0; k < 4; ++k)
      quarter_round(s[k], s[4 + (k + 1) % 4], s[8 + (k + 2) % 4], s[12 + (k + 3) % 4]);
  }
  for (int k = 0; k < 16; ++k) s[k] += start[k];
  for (int k = 0; k < 4; ++k) {
    const uint4 v = plain[4 * chunk + k];
    cipher[4 * chunk + k] = {v.x ^ s[4 * k], v.y ^ s[4 * k + 1], v.z ^ s[4 * k + 2],
                             v.w ^ s[4 * k + 3]};
  }
}
CASE(chacha20_encryption) {
  constexpr int chunks = 850'000;
  const unsigned* seed = c.array(16, scramble);
  const auto* plain = reinterpret_cast<const uint4*>(c.array(16 * chunks, scramble));
  uint4* cipher = c.zeros<uint4>(4 * chunks);
  c.cold([=] { chacha20<<<(chunks + 255) / 256, 256>>>(seed, plain, cipher, chunks); });
}
