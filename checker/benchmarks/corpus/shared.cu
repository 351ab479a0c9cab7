// Kernels that work in shared memory, and reductions.
#include "corpus.cuh"

// Each thread filters a row of a table, so the row's pitch decides the bank conflicts.
__global__ void filter_rows(const float* in, float* out, int pitch, int passes) {
  extern __shared__ float table[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float* row = table + threadIdx.x * pitch;
  float level = in[i];
  for (int j = 0; j < pitch; ++j) row[j] = level * j;
  for (int pass = 0; pass < passes; ++pass)
    for (int j = 0; j < pitch; ++j) {
      level = 0.75F * level + 0.25F * row[j];
      row[j] = level;
    }
  out[i] = level;
}

void time_filter_rows(Case& c, int blocks, int threads, int pitch, int passes) {
  const float* in = c.floats(blocks * threads);
  float* out = c.zeros<float>(blocks * threads);
  const std::size_t bytes = threads * pitch * sizeof(float);
  c.cold([=] { filter_rows<<<blocks, threads, bytes>>>(in, out, pitch, passes); });
}

CASE(shared_conflicts_2_way) { time_filter_rows(c, 520, 256, 34, 5); }
CASE(shared_conflicts_8_way) { time_filter_rows(c, 700, 192, 24, 6); }
CASE(shared_conflicts_32_way) { time_filter_rows(c, 900, 128, 32, 5); }

__global__ void reverse_rows(const float* in, float* out) {
  __shared__ float row[1000];
  row[threadIdx.x] = in[blockIdx.x * 1000 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 1000 + threadIdx.x] = row[999 - threadIdx.x];
}

CASE(shared_reverse_rows) {
  constexpr int rows = 4000;
  const float* in = c.floats(rows * 1000);
  float* out = c.zeros<float>(rows * 1000);
  c.warm([=] { reverse_rows<<<rows, 1000>>>(in, out); });
}

__global__ void hillis_steele(const float* in, float* out) {
  __shared__ float sums[2][512];
  const int t = threadIdx.x;
  int side = 0;
  sums[side][t] = in[blockIdx.x * 512 + t];
  __syncthreads();
  for (int offset = 1; offset < 512; offset *= 2) {
    sums[1 - side][t] = sums[side][t] + (t >= offset ? sums[side][t - offset] : 0);
    side = 1 - side;
    __syncthreads();
  }
  out[blockIdx.x * 512 + t] = sums[side][t];
}

CASE(shared_scan_hillis_steele) {
  constexpr int blocks = 7000;
  const float* in = c.floats(blocks * 512);
  float* out = c.zeros<float>(blocks * 512);
  c.cold([=] { hillis_steele<<<blocks, 512>>>(in, out); });
}

__global__ void blelloch(const float* in, float* out) {
  extern __shared__ float sums[];
  const int t = threadIdx.x;
  const int size = 2 * blockDim.x;
  for (int i = t; i < size; i += blockDim.x) sums[i] = in[blockIdx.x * size + i];
  for (int stride = 1; stride < size; stride *= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * stride - 1;
    if (i < size) sums[i] += sums[i - stride];
  }
  if (t == 0) sums[size - 1] = 0;
  for (int stride = size / 2; stride > 0; stride /= 2) {
    __syncthreads();
    const int i = (t + 1) * 2 * stride - 1;
    if (i < size) {
      const float left = sums[i - stride];
      sums[i - stride] = sums[i];
      sums[i] += left;
    }
  }
  __syncthreads();
  for (int i = t; i < size; i += blockDim.x) out[blockIdx.x * size + i] = sums[i];
}

CASE(shared_scan_blelloch) {
  constexpr int blocks = 4500;
  const float* in = c.floats(blocks * 512);
  float* out = c.zeros<float>(blocks * 512);
  c.cold([=] { blelloch<<<blocks, 256, 512 * sizeof(float)>>>(in, out); });
}

__global__ void fft_1024(const float2* in, float2* out) {
  __shared__ float2 points[1024];
  const int t = threadIdx.x;
  for (int i = t; i < 1024; i += 512) points[__brev(i) >> 22] = in[blockIdx.x * 1024 + i];
  __syncthreads();
  for (int span = 1; span < 1024; span *= 2) {
    const int k = t & (span - 1);
    const int i = 2 * t - k;
    float sine = 0, cosine = 0;
    __sincosf(-3.14159265F * k / span, &sine, &cosine);
    const float2 even = points[i], odd = points[i + span];
    const float2 turned = {odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine};
    points[i] = {even.x + turned.x, even.y + turned.y};
    points[i + span] = {even.x - turned.x, even.y - turned.y};
    __syncthreads();
  }
  for (int i = t; i < 1024; i += 512) out[blockIdx.x * 1024 + i] = points[i];
}

CASE(shared_fft) {
  constexpr int blocks = 1500;
  const auto* in = reinterpret_cast<const float2*>(c.floats(blocks * 2048));
  auto* out = c.zeros<float2>(blocks * 1024);
  c.cold([=] { fft_1024<<<blocks, 512>>>(in, out); });
}

__global__ void two_nearest(const float2* queries, const float2* points, float2* out, int count) {
  __shared__ float2 tile[160];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 query = queries[i];
  float nearest = 1e30F, second = 1e30F;
  for (int start = 0; start < count; start += 160) {
    tile[threadIdx.x] = points[start + threadIdx.x];
    __syncthreads();
    for (const float2& point : tile) {
      const float x = point.x - query.x, y = point.y - query.y;
      const float square = x * x + y * y;
      second = fminf(second, fmaxf(nearest, square));
      nearest = fminf(nearest, square);
    }
    __syncthreads();
  }
  out[i] = {sqrtf(nearest), sqrtf(second)};
}

CASE(shared_nearest_points) {
  constexpr int n = 400 * 160, count = 6 * 160;
  const auto* points = reinterpret_cast<const float2*>(c.floats(2 * (count + n)));
  auto* out = c.zeros<float2>(n);
  c.warm([=] { two_nearest<<<n / 160, 160>>>(points + count, points, out, count); });
}

// Needleman-Wunsch: a block aligns one pair of strings, an antidiagonal at a time.
__global__ void align_pairs(const char* strings, int* out) {
  constexpr int length = 96;
  __shared__ int scores[length + 1][length + 2];
  __shared__ char second[length];
  const int row = threadIdx.x + 1;
  const char letter = strings[blockIdx.x * 2 * length + row - 1];
  second[row - 1] = strings[(blockIdx.x * 2 + 1) * length + row - 1];
  scores[row][0] = scores[0][row] = -row;
  if (row == 1) scores[0][0] = 0;
  __syncthreads();
  for (int diagonal = 2; diagonal <= 2 * length; ++diagonal) {
    const int column = diagonal - row;
    if (column >= 1 && column <= length)
      scores[row][column] =
          max(scores[row - 1][column - 1] + (letter == second[column - 1] ? 2 : -1),
              max(scores[row - 1][column], scores[row][column - 1]) - 1);
    __syncthreads();
  }
  if (row == length) out[blockIdx.x] = scores[length][length];
}

CASE(shared_wavefront_alignment) {
  constexpr int pairs = 1400;
  const char* strings = c.array(pairs * 192, [](std::size_t i) { return "ACGT"[scramble(i) % 4]; });
  int* out = c.zeros<int>(pairs);
  c.cold([=] { align_pairs<<<pairs, 96>>>(strings, out); });
}

__global__ void autocorrelation(const float* in, float* out, int length, int lag) {
  extern __shared__ float signal_row[];
  for (int i = threadIdx.x; i < length; i += blockDim.x)
    signal_row[i] = in[blockIdx.x * length + i];
  __syncthreads();
  float sum = 0;
  for (int i = threadIdx.x; i + lag < length; i += blockDim.x)
    sum += signal_row[i] * signal_row[i + lag];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

CASE(shared_one_block_per_sm) {
  constexpr int blocks = 280, length = 32'000, bytes = length * sizeof(float);
  const float* in = c.floats(blocks * length);
  float* out = c.zeros<float>(blocks * 256);
  must(cudaFuncSetAttribute(autocorrelation, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  c.cold([=] { autocorrelation<<<blocks, 256, bytes>>>(in, out, length, 441); });
}

template <class T, int threads>
__global__ void sequential_tree(const T* in, T* out, int n) {
  __shared__ T sums[threads];
  const int t = threadIdx.x;
  T sum = 0;
  for (int i = blockIdx.x * threads + t; i < n; i += gridDim.x * threads) sum += in[i];
  sums[t] = sum;
  __syncthreads();
  for (int stride = threads / 2; stride > 0; stride /= 2) {
    if (t < stride) sums[t] += sums[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

CASE(reduce_double_tree) {
  constexpr int n = 6'000'000, blocks = 4000;
  const double* in = c.array(n, [](std::size_t i) { return static_cast<double>(fraction(i)); });
  double* out = c.zeros<double>(blocks);
  c.cold([=] { sequential_tree<double, 128><<<blocks, 128>>>(in, out, n); });
}

CASE(reduce_one_block) {
  constexpr int n = 750'000;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(1);
  c.warm([=] { sequential_tree<float, 1024><<<1, 1024>>>(in, out, n); });
}

__global__ void shuffle_sum(const float4* in, float* total, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float4 four = in[i];
    sum += four.x + four.y + four.z + four.w;
  }
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

CASE(reduce_shuffles) {
  constexpr int n = 3'500'000;
  const auto* in = reinterpret_cast<const float4*>(c.floats(4 * n));
  float* total = c.zeros<float>(1);
  c.cold([=] { shuffle_sum<<<528, 256>>>(in, total, n); },
         [=] { must(cudaMemset(total, 0, sizeof(float))); });
}
