// Held-out kernels from simulation and numerics.
#include "corpus.cuh"

namespace {
double* doubles(Case& c, size_t n) {
  return c.array(n, [](size_t i) { return 0.1 + fraction(i); });
}
__device__ float uniform(unsigned& state) {
  state = state * 1664525U + 1013904223U;
  return (state >> 8) * (1.0F / (1 << 24));
}
}  // namespace

__global__ void wave(const float* now, const float* before, float* next, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 2 || y < 2 || x >= w - 2 || y >= h - 2) return;
  const int i = y * w + x;
  const float near = now[i - 1] + now[i + 1] + now[i - w] + now[i + w];
  const float far = now[i - 2] + now[i + 2] + now[i - 2 * w] + now[i + 2 * w];
  next[i] = 2 * now[i] - before[i] + 0.01F * (16 * near - far - 60 * now[i]);
}
CASE(wave_fourth_order) {
  constexpr int w = 2500, h = 1800;
  float *now = c.zeros<float>(w * h), *before = c.zeros<float>(w * h),
        *next = c.zeros<float>(w * h);
  c.cold([=] { wave<<<dim3(79, 225), dim3(32, 8)>>>(now, before, next, w, h); });
}

__global__ void relax_red(double* u, const double* f, int n) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1, z = blockIdx.z + 1;
  const int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1 + (y + z) % 2;
  if (x >= n - 1 || y >= n - 1) return;
  const int i = (z * n + y) * n + x;
  u[i] =
      (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - f[i]) * (1.0 / 6);
}
CASE(red_black_poisson_3d) {
  constexpr int n = 162;
  double *u = c.zeros<double>(n * n * n), *f = c.zeros<double>(n * n * n);
  c.cold([=] { relax_red<<<dim3(5, 20, 160), dim3(16, 8)>>>(u, f, n); });
}

__global__ void boltzmann(const float* from, float* to, int w, int h) {
  constexpr int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  float f[9], density = 0, u = 0, v = 0;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    f[k] = from[(k * h + (y - dy[k] + h) % h) * w + (x - dx[k] + w) % w];
    density += f[k];
    u += dx[k] * f[k];
    v += dy[k] * f[k];
  }
  u /= density;
  v /= density;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const float along = 3 * (dx[k] * u + dy[k] * v), weight = k == 0  ? 4.F / 9
                                                              : k < 5 ? 1.F / 9
                                                                      : 1.F / 36;
    const float rest =
        weight * density * (1 + along + 0.5F * along * along - 1.5F * (u * u + v * v));
    to[(k * h + y) * w + x] = f[k] + 1.2F * (rest - f[k]);
  }
}
CASE(lattice_boltzmann_d2q9) {
  float *from = c.floats(9 * 1280 * 500), *to = c.zeros<float>(9 * 1280 * 500);
  c.cold([=] { boltzmann<<<dim3(10, 500), 128>>>(from, to, 1280, 500); });
}

__global__ void ising(const int* other, const int* spins, int* next, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, i = y * w + x;
  const int side = (x + (y % 2 ? 1 : w - 1)) % w;
  const int sum =
      other[i] + other[y * w + side] + other[(y + 1) % h * w + x] + other[(y + h - 1) % h * w + x];
  const int cost = 2 * spins[i] * sum;
  const bool flip = cost <= 0 || scramble(i) * 0x1p-32F < expf(-0.44F * cost);
  next[i] = flip ? -spins[i] : spins[i];
}
CASE(ising_metropolis) {
  constexpr int w = 960, h = 1920;
  const int* spins = c.array(2 * w * h, [](size_t i) { return scramble(i) % 2 ? 1 : -1; });
  int* next = c.zeros<int>(w * h);
  c.warm([=] { ising<<<dim3(5, h), 192>>>(spins + w * h, spins, next, w, h); });
}

struct Ion {
  double position[3], velocity[3], charge;
};
__global__ void push(Ion* ions, int n, double dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Ion ion = ions[i];
  const double turn = ion.charge * dt, vx = ion.velocity[0];
  ion.velocity[0] += turn * ion.velocity[1];
  ion.velocity[1] -= turn * vx;
  for (int d = 0; d < 3; ++d) ion.position[d] += dt * ion.velocity[d];
  ions[i] = ion;
}
CASE(push_ion_structs) {
  constexpr int n = 750'000;
  Ion* ions = c.zeros<Ion>(n);
  c.cold([=] { push<<<(n + 127) / 128, 128>>>(ions, n, 0.01); });
}

__global__ void lennard_jones(const float4* atoms, const int* neighbours, float4* forces, int n,
                              int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 a = atoms[i];
  float4 force = {};
  for (int k = 0; k < count; ++k) {
    const float4 b = atoms[neighbours[k * n + i]];
    const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, r2 = x * x + y * y + z * z + 0.1F;
    if (r2 > 0.8F) continue;
    const float inverse = 1 / r2, sixth = inverse * inverse * inverse;
    const float f = inverse * sixth * (48 * sixth - 24);
    force = {force.x + f * x, force.y + f * y, force.z + f * z, 0};
  }
  forces[i] = force;
}
CASE(lennard_jones_neighbours) {
  constexpr int n = 70'000;
  const auto* atoms = reinterpret_cast<const float4*>(c.floats(4 * n));
  const int* neighbours =
      c.array(40 * n, [](size_t i) { return static_cast<int>((i + scramble(i) % 600) % n); });
  float4* forces = c.zeros<float4>(n);
  c.cold([=] { lennard_jones<<<(n + 255) / 256, 256>>>(atoms, neighbours, forces, n, 40); });
}

__constant__ float4 charges[200];
__global__ void coulomb(float* potential, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (const float4& q : charges) {
    const float dx = 0.1F * x - q.x, dy = 0.1F * y - q.y;
    sum += q.w * rsqrtf(dx * dx + dy * dy + q.z * q.z);
  }
  potential[y * side + x] = sum;
}
CASE(coulomb_potential_map) {
  float4 host[200];
  for (int i = 0; i < 200; ++i) host[i] = {48 * fraction(i), 48 * fraction(i + 200), 1, 0.5F};
  must(cudaMemcpyToSymbol(charges, host, sizeof host));
  float* potential = c.zeros<float>(480 * 480);
  c.cold([=] { coulomb<<<dim3(30, 30), dim3(16, 16)>>>(potential, 480); });
}

__global__ void deposit(const float2* particles, float* grid, int n, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = particles[i].x * (side - 2), y = particles[i].y * (side - 2);
  const float fx = x - floorf(x), fy = y - floorf(y);
  float* cell = grid + static_cast<int>(y) * side + static_cast<int>(x);
  atomicAdd(cell, (1 - fx) * (1 - fy));
  atomicAdd(cell + 1, fx * (1 - fy));
  atomicAdd(cell + side, (1 - fx) * fy);
  atomicAdd(cell + side + 1, fx * fy);
}
CASE(cloud_in_cell_deposit) {
  constexpr int n = 600'000;
  const auto* particles = reinterpret_cast<const float2*>(c.floats(2 * n));
  float* grid = c.zeros<float>(400 * 400);
  c.cold([=] { deposit<<<(n + 255) / 256, 256>>>(particles, grid, n, 400); });
}

__global__ void sparse_rows(const int* starts, const int* columns, const double* values,
                            const double* x, double* y) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, row = t / 4;
  double sum = 0;
  for (int k = starts[row] + t % 4; k < starts[row + 1]; k += 4) sum += values[k] * x[columns[k]];
  sum += __shfl_down_sync(~0U, sum, 2);
  sum += __shfl_down_sync(~0U, sum, 1);
  if (t % 4 == 0) y[row] = sum;
}
CASE(sparse_four_lanes_per_row) {
  constexpr int n = 160'000;
  const int* starts =
      c.array(n + 1, [](size_t i) { return static_cast<int>(18 * i + scramble(i) % 10); });
  const int* columns = c.array(
      18 * n + 10, [](size_t i) { return static_cast<int>((i / 18 + scramble(i) % 2000) % n); });
  double *values = c.zeros<double>(18 * n + 10), *x = doubles(c, n), *y = c.zeros<double>(n);
  c.cold([=] { sparse_rows<<<n / 64, 256>>>(starts, columns, values, x, y); });
}

__global__ void simpson(double* areas, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double h = (1 + 1e-4 * i) / steps;
  double sum = 0;
  for (int k = 0; k <= steps; ++k)
    sum += (k == 0 || k == steps ? 1 : k % 2 ? 4 : 2) * cos(k * h) / (1 + k * h);
  areas[i] = sum * h / 3;
}
CASE(simpson_integrals) {
  double* areas = c.zeros<double>(300 * 96);
  c.cold([=] { simpson<<<300, 96>>>(areas, 120); });
}

__device__ double3 lorenz(double3 p) {
  return {10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z};
}
__device__ double3 along(double3 p, double3 d, double t) {
  return {p.x + t * d.x, p.y + t * d.y, p.z + t * d.z};
}
__global__ void runge_kutta(double3* ends, int steps, double h) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double3 p = {1 + 1e-5 * i, 1, 1};
  for (int s = 0; s < steps; ++s) {
    const double3 a = lorenz(p), b = lorenz(along(p, a, h / 2));
    const double3 d = lorenz(along(p, b, h / 2)), e = lorenz(along(p, d, h));
    p = along(along(along(along(p, a, h / 6), b, h / 3), d, h / 3), e, h / 6);
  }
  ends[i] = p;
}
CASE(lorenz_ensemble_rk4) {
  double3* ends = c.zeros<double3>(250 * 64);
  c.cold([=] { runge_kutta<<<250, 64>>>(ends, 500, 0.005); });
}

__global__ void escape(int* times, int limit) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = scramble(i);
  float x = 0, y = 0;
  int t = 0;
  for (; t < limit && x * x + y * y < 16; ++t) {
    x += uniform(state) - 0.5F;
    y += uniform(state) - 0.5F;
  }
  times[i] = t;
}
CASE(random_walk_escape_times) {
  int* times = c.zeros<int>(400 * 256);
  c.cold([=] { escape<<<400, 256>>>(times, 1000); });
}

__global__ void kepler(const double* mean, const double* eccentricity, double* anomaly, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double m = 2.5 * mean[i], e = 0.8 * eccentricity[i];
  double a = m + 0.5 * e;
  for (int k = 0; k < 20; ++k) {
    const double step = (a - e * sin(a) - m) / (1 - e * cos(a));
    a -= step;
    if (fabs(step) < 1e-12) break;
  }
  anomaly[i] = a;
}
CASE(kepler_by_newton) {
  constexpr int n = 600'000;
  double *inputs = doubles(c, 2 * n), *anomaly = c.zeros<double>(n);
  c.cold([=] { kepler<<<(n + 255) / 256, 256>>>(inputs, inputs + n, anomaly, n); });
}

__global__ void likelihood(const float* x, float* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = lgammaf(1 + 12 * x[i]) + log1pf(erfcf(3 * x[i]));
}
CASE(log_gamma_and_erfc) {
  constexpr int n = 2'000'000;
  float *x = c.floats(n), *y = c.zeros<float>(n);
  c.warm([=] { likelihood<<<528, 384>>>(x, y, n); });
}

__global__ void cholesky(const float* matrices, float* factors, int n) {
  const int m = blockIdx.x * blockDim.x + threadIdx.x;
  if (m >= n) return;
  float l[6][6] = {};
  for (int i = 0; i < 6; ++i)
    for (int j = 0; j <= i; ++j) {
      float sum = matrices[m * 36 + i * 6 + j] + (i == j ? 8 : 0);
      for (int k = 0; k < j; ++k) sum -= l[i][k] * l[j][k];
      l[i][j] = i == j ? sqrtf(sum) : sum / l[j][j];
    }
  for (int i = 0; i < 36; ++i) factors[m * 36 + i] = l[i / 6][i % 6];
}
CASE(cholesky_6x6_per_thread) {
  constexpr int n = 90'000;
  float *matrices = c.floats(36 * n), *factors = c.zeros<float>(36 * n);
  c.cold([=] { cholesky<<<(n + 63) / 64, 64>>>(matrices, factors, n); });
}

__global__ void thomas(const double* diagonal, const double* right, double* x, int systems,
                       int size) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  double upper[64], rest[64], u = 0, r = 0;
  for (int k = 0; k < size; ++k) {
    u = -1 / (2 + diagonal[k * systems + s] + u);
    r = -(right[k * systems + s] + r) * u;
    upper[k] = u;
    rest[k] = r;
  }
  double last = 0;
  for (int k = size - 1; k >= 0; --k) x[k * systems + s] = last = rest[k] - upper[k] * last;
}
CASE(thomas_solve_per_thread) {
  constexpr int systems = 32'000, n = 60 * systems;
  double *diagonal = doubles(c, n), *right = doubles(c, n), *x = c.zeros<double>(n);
  c.cold([=] { thomas<<<systems / 128, 128>>>(diagonal, right, x, systems, 60); });
}

__global__ void life(const unsigned char* cells, unsigned char* next, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  int count = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) count += cells[(y + dy) * w + x + dx];
  next[y * w + x] = count == 3 || (count == 4 && cells[y * w + x]);
}
CASE(game_of_life_bytes) {
  constexpr int n = 2000;
  const auto* cells = reinterpret_cast<const unsigned char*>(
      c.array(n * n / 4, [](size_t i) { return scramble(i) & 0x01010101U; }));
  auto* next = c.zeros<unsigned char>(n * n);
  c.warm([=] { life<<<dim3(125, 125), dim3(16, 16)>>>(cells, next, n, n); });
}
