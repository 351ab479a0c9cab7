// Held-out kernels from text, graphs, finance, signal processing, geometry and simulation.
#include "corpus.cuh"

__global__ void count_code_points(const uint4* text, int* total, int chunks) {
  int count = 0;
  for (int i = thread_index(); i < chunks; i += gridDim.x * blockDim.x) {
    const uint4 chunk = text[i];
    const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
    // Every byte begins a code point, except those of the form 10xxxxxx.
    for (const unsigned word : words) count += 4 - __popc(word & ~(word << 1) & 0x80808080);
  }
  count = __reduce_add_sync(~0U, count);
  if (threadIdx.x % 32 == 0) atomicAdd(total, count);
}
CASE(utf8_code_point_count) {
  constexpr int chunks = 9'000'000;
  const uint4* text = c.array(chunks, [](size_t i) {
    const auto word = [=](int k) { return scramble(4 * i + k) % 5 ? 0x20656874U : 0x20A9C374U; };
    return uint4{word(0), word(1), word(2), word(3)};
  });
  int* total = c.zeros<int>(1);
  c.cold([=] { count_code_points<<<792, 256>>>(text, total, chunks); }, fill_bytes(total, 4, 0));
}

__global__ void parse_lines(const char* text, const int* starts, int* columns, int lines) {
  const int line = thread_index();
  if (line >= lines) return;
  int field = 0, number = 0;
  for (int at = starts[line], end = starts[line + 1]; at < end; ++at) {
    const char letter = text[at];
    if (letter >= '0' && letter <= '9') {
      number = 10 * number + (letter - '0');
    } else {
      columns[field++ * lines + line] = number;
      number = 0;
    }
  }
}
CASE(csv_integers_thread_per_line) {
  constexpr int lines = 320'000, fields = 8;
  std::vector<char> file;
  std::vector<int> offsets{0};
  for (int i = 0; i < lines * fields; ++i) {
    for (const char digit : std::to_string(scramble(i) >> (4 + scramble(i + 1) % 26)))
      file.push_back(digit);
    const bool last = i % fields == fields - 1;
    file.push_back(last ? '\n' : ',');
    if (last) offsets.push_back(static_cast<int>(file.size()));
  }
  const char* text = c.upload(file);
  const int* starts = c.upload(offsets);
  int* columns = c.zeros<int>(lines * fields);
  c.cold([=] { parse_lines<<<(lines + 127) / 128, 128>>>(text, starts, columns, lines); });
}

__global__ void colour_local_maxima(const int* starts, const int* neighbours, const int* colours,
                                    int* next_colours, int round, int n) {
  const int vertex = thread_index();
  if (vertex >= n) return;
  bool wins = colours[vertex] == 0;
  const unsigned priority = scramble(vertex);
  for (int edge = starts[vertex]; wins && edge < starts[vertex + 1]; ++edge) {
    const int other = neighbours[edge];
    if (colours[other] == 0 && scramble(other) > priority) wins = false;
  }
  next_colours[vertex] = wins ? round : colours[vertex];
}
CASE(graph_colouring_round) {
  constexpr int n = 900'000;
  std::vector<int> offsets(n + 1);
  for (int v = 0; v < n; ++v) offsets[v + 1] = offsets[v] + 3 + scramble(v + n) % 18;
  const int *starts = c.upload(offsets), *neighbours = c.ints_below(offsets[n], n);
  const int* colours = c.array(
      n, [](size_t v) { return std::max(0, static_cast<int>(scramble(v + 2 * n) % 10) - 6); });
  int* next = c.zeros<int>(n);
  c.cold([=] {
    colour_local_maxima<<<(n + 511) / 512, 512>>>(starts, neighbours, colours, next, 4, n);
  });
}

__global__ void asian_payoffs(float* payoffs, float spot, float strike, float drift,
                              float volatility, int days) {
  unsigned state = scramble(thread_index());
  const auto uniform = [&] {
    state = state * 1664525U + 1013904223U;
    return ((state >> 8) + 1) * 0x1p-24F;
  };
  float price = spot, sum = 0;
  for (int day = 0; day < days; ++day) {
    const float radius = sqrtf(-2 * logf(uniform()));
    price *= expf(drift + volatility * radius * cospif(2 * uniform()));
    sum += price;
  }
  payoffs[thread_index()] = fmaxf(sum / days - strike, 0);
}
CASE(asian_option_paths) {
  constexpr int blocks = 420, threads = 256;
  float* payoffs = c.zeros<float>(blocks * threads);
  c.cold([=] { asian_payoffs<<<blocks, threads>>>(payoffs, 100, 102, 1e-4F, 0.015F, 63); });
}

__global__ void backtest(const float* returns, float2* results, int assets, int days) {
  const int asset = thread_index();
  if (asset >= assets) return;
  double wealth = 1, peak = 1, drawdown = 0;
  float trend = 0;
  for (int day = 0; day < days; ++day) {
    const float change = returns[day * assets + asset];
    if (trend > 0) wealth *= 1 + change;
    trend = 0.9F * trend + 0.1F * change;
    peak = fmax(peak, wealth);
    drawdown = fmax(drawdown, 1 - wealth / peak);
  }
  results[asset] = {static_cast<float>(wealth), static_cast<float>(drawdown)};
}
CASE(momentum_backtest_drawdowns) {
  constexpr int assets = 9000, days = 504;
  const float* returns = c.array(assets * days, [](size_t i) { return (fraction(i) - 0.5F) / 25; });
  float2* results = c.zeros<float2>(assets);
  c.cold([=] { backtest<<<(assets + 63) / 64, 64>>>(returns, results, assets, days); });
}

__global__ void goertzel(const short* audio, float* powers, int length) {
  extern __shared__ float frame[];
  for (int i = threadIdx.x; i < length; i += blockDim.x)
    frame[i] = audio[blockIdx.x * length + i] / 32768.0F;
  __syncthreads();
  const float coefficient = 2 * cospif((threadIdx.x + 1) / 40.0F);
  float last = 0, before = 0;
  for (int i = 0; i < length; ++i) {
    const float next = frame[i] + coefficient * last - before;
    before = last;
    last = next;
  }
  powers[thread_index()] = last * last + before * before - coefficient * last * before;
}
CASE(goertzel_tones_warp_per_frame) {
  constexpr int frames = 9000, length = 410;
  const short* audio =
      c.array(frames * length, [](size_t i) { return static_cast<short>(scramble(i)); });
  float* powers = c.zeros<float>(frames * 32);
  c.cold([=] { goertzel<<<frames, 32, length * sizeof(float)>>>(audio, powers, length); });
}

__global__ void delay_and_sum(const float* echoes, float* image, int elements, int samples) {
  const int column = thread_index(), row = blockIdx.y * blockDim.y + threadIdx.y;
  const float x = 2.0F * column, depth = 40 + 2.5F * row;
  float sum = 0;
  for (int element = 0; element < elements; ++element) {
    const float across = x - 10.0F * element;
    const float delay = depth + sqrtf(across * across + depth * depth);
    const int sample = static_cast<int>(delay);
    if (sample + 1 >= samples) continue;
    const float* echo = echoes + element * samples + sample;
    sum += echo[0] + (delay - sample) * (echo[1] - echo[0]);
  }
  image[row * gridDim.x * blockDim.x + column] = sum;
}
CASE(ultrasound_delay_and_sum_warm) {
  constexpr int elements = 64, samples = 3072, width = 320, height = 576;
  const float* echoes = c.floats(elements * samples);
  float* image = c.zeros<float>(width * height);
  const dim3 grid(width / 16, height / 8), block(16, 8);
  c.warm([=] { delay_and_sum<<<grid, block>>>(echoes, image, elements, samples); });
}

__global__ void skin(const float3* rest, const uchar4* joints, const float4* weights,
                     const float4* bone_rows, float3* posed, int n) {
  const int vertex = thread_index();
  if (vertex >= n) return;
  const float3 p = rest[vertex];
  const uchar4 joint = joints[vertex];
  const float4 weight = weights[vertex];
  const int bones[] = {joint.x, joint.y, joint.z, joint.w};
  const float shares[] = {weight.x, weight.y, weight.z, weight.w};
  float sum[3] = {};
  for (int k = 0; k < 4; ++k)
    for (int axis = 0; axis < 3; ++axis) {
      const float4 row = bone_rows[bones[k] * 3 + axis];
      sum[axis] += shares[k] * (row.x * p.x + row.y * p.y + row.z * p.z + row.w);
    }
  posed[vertex] = {sum[0], sum[1], sum[2]};
}
CASE(mesh_skinning_four_bones) {
  constexpr int n = 1'300'000, bones = 120;
  const float3* rest = c.array(n, [](size_t i) {
    return float3{fraction(3 * i), fraction(3 * i + 1), fraction(3 * i + 2)};
  });
  const uchar4* joints = c.array(n, [](size_t i) {
    const auto nearby = [=](int k) { return (i / 500 + scramble(4 * i + k) % 6) % bones; };
    return make_uchar4(nearby(0), nearby(1), nearby(2), nearby(3));
  });
  const float4* weights = c.array(n, [](size_t) { return float4{0.4F, 0.3F, 0.2F, 0.1F}; });
  const auto* bone_rows = reinterpret_cast<const float4*>(c.floats(bones * 12));
  float3* posed = c.zeros<float3>(n);
  c.cold([=] { skin<<<(n + 319) / 320, 320>>>(rest, joints, weights, bone_rows, posed, n); });
}

__global__ void splat_points(const float4* points, unsigned long long* pixels, int width,
                             int height, int n) {
  const int i = thread_index();
  if (i >= n) return;
  const float4 p = points[i];
  const int x = __float2int_rd((p.x / p.z + 0.5F) * width);
  const int y = __float2int_rd((p.y / p.z + 0.5F) * height);
  if (x < 0 || x >= width || y < 0 || y >= height) return;
  // With the depth in the high half, the nearest point wins and brings its colour along.
  const unsigned long long depth = __float_as_uint(p.z);
  atomicMin(&pixels[y * width + x], depth << 32 | __float_as_uint(p.w));
}
CASE(point_cloud_depth_buffer) {
  constexpr int n = 3'000'000, width = 1280, height = 720;
  const float4* points = c.array(n, [](size_t i) {
    return float4{2 * fraction(4 * i) - 1, 2 * fraction(4 * i + 1) - 1, 1 + 2 * fraction(4 * i + 2),
                  fraction(4 * i + 3)};
  });
  auto* pixels = c.zeros<unsigned long long>(width * height);
  c.cold([=] { splat_points<<<(n + 767) / 768, 768>>>(points, pixels, width, height, n); },
         fill_bytes(pixels, width * height * sizeof(*pixels), 0xFF));
}

__global__ void jump_flood(const short2* seeds, short2* nearest, int side, int jump) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  short2 best{-1, -1};
  int least = 1 << 30;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) {
      const int column = x + dx * jump, row = y + dy * jump;
      if (column < 0 || column >= side || row < 0 || row >= side) continue;
      const short2 seed = seeds[row * side + column];
      const int distance = (seed.x - x) * (seed.x - x) + (seed.y - y) * (seed.y - y);
      if (seed.x >= 0 && distance < least) {
        least = distance;
        best = seed;
      }
    }
  nearest[y * side + x] = best;
}
CASE(voronoi_jump_flood_pass_warm) {
  constexpr int side = 1536;
  const short2* seeds = c.array(side * side, [](size_t i) {
    if (scramble(i) % 3 != 0) return short2{-1, -1};
    return make_short2(scramble(i + 1) % side, scramble(i + 2) % side);
  });
  short2* nearest = c.zeros<short2>(side * side);
  const dim3 grid(side / 32, side / 32), block(32, 32);
  c.warm([=] { jump_flood<<<grid, block>>>(seeds, nearest, side, 64); });
}

struct Water {
  float height, east, north;
};
__device__ Water flux_east(Water w) {
  const float speed = w.east / w.height;
  return {w.east, w.east * speed + 4.905F * w.height * w.height, w.north * speed};
}
__device__ Water flux_north(Water w) {
  const float speed = w.north / w.height;
  return {w.north, w.east * speed, w.north * speed + 4.905F * w.height * w.height};
}
__global__ void shallow_water(const Water* now, Water* next, int width, int height, float rate) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * width + x;
  if (x < 1 || x >= width - 1 || y < 1 || y >= height - 1) return;
  const Water left = now[i - 1], right = now[i + 1], down = now[i - width], up = now[i + width];
  const Water from_left = flux_east(left), to_right = flux_east(right);
  const Water from_down = flux_north(down), to_up = flux_north(up);
  const auto advance = [&](float Water::* part) {
    return 0.25F * (left.*part + right.*part + down.*part + up.*part) -
           rate * (to_right.*part - from_left.*part + to_up.*part - from_down.*part);
  };
  next[i] = {advance(&Water::height), advance(&Water::east), advance(&Water::north)};
}
CASE(shallow_water_lax_friedrichs) {
  constexpr int width = 2560, height = 1800;
  const Water* now = c.array(width * height, [](size_t i) {
    return Water{2 + fraction(3 * i), fraction(3 * i + 1) - 0.5F, fraction(3 * i + 2) - 0.5F};
  });
  Water* next = c.zeros<Water>(width * height);
  const dim3 grid(width / 64, height / 4), block(64, 4);
  c.cold([=] { shallow_water<<<grid, block>>>(now, next, width, height, 0.02F); });
}

__global__ void min_hash(const unsigned* shingles, const int* starts, unsigned* signatures) {
  const unsigned salt = scramble(threadIdx.x);
  unsigned least = ~0U;
  for (int i = starts[blockIdx.x]; i < starts[blockIdx.x + 1]; ++i) {
    unsigned hash = (shingles[i] ^ salt) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    least = min(least, hash ^ hash >> 16);
  }
  signatures[thread_index()] = least;
}
CASE(min_hash_document_signatures) {
  constexpr int documents = 2000, hashes = 128;
  std::vector<int> offsets(documents + 1);
  for (int d = 0; d < documents; ++d)
    offsets[d + 1] = offsets[d] + 30 + static_cast<int>(600 * fraction(d) * fraction(d));
  const int* starts = c.upload(offsets);
  const unsigned* shingles = c.array(offsets[documents], scramble);
  unsigned* signatures = c.zeros<unsigned>(documents * hashes);
  c.cold([=] { min_hash<<<documents, hashes>>>(shingles, starts, signatures); });
}

__global__ void count_kmers(const char* reads, int* counts, int n, int length) {
  constexpr int k = 11;
  const int read = thread_index();
  if (read >= n) return;
  unsigned code = 0;
  for (int i = 0; i < length; ++i) {
    // Bits 1 and 2 of the letter tell A, C, G and T apart.
    code = (code << 2 | (reads[read * length + i] >> 1 & 3)) & ((1U << 2 * k) - 1);
    if (i >= k - 1) atomicAdd(&counts[code], 1);
  }
}
CASE(kmer_counts_thread_per_read) {
  constexpr int n = 36'000, length = 150, kmers = 1 << 22;
  const char* reads = c.array(n * length, [](size_t i) { return "ACGT"[scramble(i) % 4]; });
  int* counts = c.zeros<int>(kmers);
  c.cold([=] { count_kmers<<<(n + 95) / 96, 96>>>(reads, counts, n, length); },
         fill_bytes(counts, kmers * sizeof(int), 0));
}

__global__ void find_visible(const float* terrain, unsigned char* visible, int side, float eye) {
  const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, centre = side / 2;
  const int steps = max(abs(x - centre), abs(y - centre));
  const float height = terrain[y * side + x];
  bool seen = true;
  for (int step = 1; seen && step < steps; ++step) {
    const float along = static_cast<float>(step) / steps;
    const int column = centre + __float2int_rn(along * (x - centre));
    const int row = centre + __float2int_rn(along * (y - centre));
    seen = terrain[row * side + column] <= eye + along * (height - eye);
  }
  visible[y * side + x] = seen;
}
CASE(terrain_viewshed_rays) {
  constexpr int side = 448;
  const float* terrain = c.array(side * side, [](size_t i) {
    const size_t row = i / side;
    return 20 * sinf(0.04F * (i % side)) * cosf(0.03F * row) + fraction(i);
  });
  auto* visible = c.zeros<unsigned char>(side * side);
  const dim3 grid(side / 8, side / 8), block(8, 8);
  c.cold([=] { find_visible<<<grid, block>>>(terrain, visible, side, 30); });
}
