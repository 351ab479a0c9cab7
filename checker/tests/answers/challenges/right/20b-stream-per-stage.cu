// Experienced: a stream for each stage, two reused events, sums that lag the uploads, shared tiles.
#include <algorithm>
#include <cstddef>

constexpr unsigned threads = 512;

__global__ void add_windows(const unsigned* __restrict__ in, unsigned* __restrict__ out,
                            std::size_t arrived, unsigned radius, std::size_t begin,
                            std::size_t end) {
  extern __shared__ unsigned cells[];
  const std::size_t first = begin + std::size_t{blockIdx.x} * threads;
  for (unsigned k = threadIdx.x; k < threads + 2 * radius; k += threads) {
    const std::size_t j = first + k - radius;  // Wraps round before the array's start.
    cells[k] = j < arrived ? in[j] : 0;
  }
  __syncthreads();
  if (first + threadIdx.x >= end) return;
  unsigned sum = 0;
  for (unsigned k = 0; k <= 2 * radius; ++k) sum += cells[threadIdx.x + k];
  out[first + threadIdx.x] = sum;
}

void allocate_on_host(unsigned** buffer, std::size_t n) {
  cudaHostAlloc(buffer, n * sizeof **buffer, cudaHostAllocDefault);
}

void window_sums(const unsigned* in, unsigned* out, std::size_t n, unsigned radius,
                 unsigned* in_on_device, unsigned* out_on_device) {
  constexpr std::size_t chunk = 3 << 18;
  cudaStream_t up, work, down;
  cudaEvent_t uploaded, summed;
  for (cudaStream_t* s : {&up, &work, &down}) cudaStreamCreateWithFlags(s, cudaStreamNonBlocking);
  for (cudaEvent_t* e : {&uploaded, &summed}) cudaEventCreateWithFlags(e, cudaEventDisableTiming);
  for (std::size_t sent = 0, done = 0; sent < n;) {
    const std::size_t arrived = std::min(sent + chunk, n),
                      end = arrived == n ? n : arrived - radius;
    cudaMemcpyAsync(in_on_device + sent, in + sent, (arrived - sent) * sizeof *in,
                    cudaMemcpyDefault, up);
    cudaEventRecord(uploaded, up);
    cudaStreamWaitEvent(work, uploaded);
    const auto blocks = static_cast<unsigned>((end - done + threads - 1) / threads);
    add_windows<<<blocks, threads, (threads + 2 * radius) * sizeof *in, work>>>(
        in_on_device, out_on_device, arrived, radius, done, end);
    cudaEventRecord(summed, work);
    cudaStreamWaitEvent(down, summed);
    cudaMemcpyAsync(out + done, out_on_device + done, (end - done) * sizeof *out, cudaMemcpyDefault,
                    down);
    sent = arrived;
    done = end;
  }
  cudaStreamSynchronize(down);
  for (cudaStream_t s : {up, work, down}) cudaStreamDestroy(s);
  for (cudaEvent_t e : {uploaded, summed}) cudaEventDestroy(e);
}
