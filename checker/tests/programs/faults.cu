// One mistake for each case. `faults CASE` makes it, and `faults CASE fixed` does not.
// A case names the kind of finding that it gives, and marks each line that the finding must name.
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int n = 1024;
constexpr std::size_t bytes = n * sizeof(int);
bool fixed = false;

__global__ void fill(int* values, int value) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }

// Frees what a case allocates, when the case is over.
struct Things {
  int* a = nullptr;
  int* b = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t event = nullptr;

  Things() {
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, bytes);
    cudaMemset(a, 0, bytes);
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cudaDeviceSynchronize();
  }
  ~Things() {
    for (int* buffer : {a, b, managed}) cudaFree(buffer);
    cudaFreeHost(pinned);
  }
  void second_waits_for_first() const {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
  }
};

void managed_read(Things& t) {   // stream-order
  fill<<<1, n>>>(t.managed, 7);  // FAULT
  if (fixed) cudaDeviceSynchronize();
  std::printf("%d\n", t.managed[5]);  // FAULT
}

void source_reused(Things& t) {  // stream-order
  t.pinned[0] = 1;
  cudaMemcpyAsync(t.a, t.pinned, bytes, cudaMemcpyHostToDevice, t.first);  // FAULT
  std::printf("%d\n", t.pinned[0]);
  if (fixed) cudaStreamSynchronize(t.first);
  t.pinned[0] = 2;  // FAULT
}

void wrong_stream_waited_for(Things& t) {                                  // stream-order
  cudaMemcpyAsync(t.pinned, t.a, bytes, cudaMemcpyDeviceToHost, t.first);  // FAULT
  cudaStreamSynchronize(fixed ? t.first : t.second);
  std::printf("%d\n", t.pinned[n - 1]);  // FAULT
}

void other_half_of_buffer(Things& t) {                                         // stream-order
  cudaMemcpyAsync(t.pinned, t.a, bytes / 2, cudaMemcpyDeviceToHost, t.first);  // FAULT
  t.pinned[fixed ? n / 2 : n / 2 - 1] = 3;                                     // FAULT
}

void two_streams(Things& t) {          // stream-order
  fill<<<1, n, 0, t.first>>>(t.a, 7);  // FAULT
  if (fixed) t.second_waits_for_first();
  copy<<<1, n, 0, t.second>>>(t.b, t.a);  // FAULT
}

void overlapping_chunks(Things& t) {                                  // stream-order
  fill<<<1, n / 2, 0, t.first>>>(t.a, 1);                             // FAULT
  fill<<<1, n / 2, 0, t.second>>>(t.a + n / 2 - (fixed ? 0 : 1), 2);  // FAULT
}

void default_stream_does_not_wait(Things& t) {  // stream-order
  std::vector<int> host(n);
  fill<<<1, n, 0, t.first>>>(t.a, 7);  // FAULT
  if (fixed) cudaStreamSynchronize(t.first);
  cudaMemcpy(host.data(), t.a, bytes, cudaMemcpyDeviceToHost);  // FAULT
}

void freed_in_another_stream(Things& t) {  // stream-order
  int* buffer = nullptr;
  cudaMallocAsync(&buffer, bytes, t.first);
  cudaStreamSynchronize(t.first);
  fill<<<1, n, 0, t.first>>>(buffer, 7);  // FAULT
  if (fixed) t.second_waits_for_first();
  cudaFreeAsync(buffer, t.second);  // FAULT
  cudaStreamSynchronize(t.first);
}

__global__ void greet() { printf("hello\n"); }

void ends_without_waiting(Things& t) {  // stream-order
  cudaDeviceReset();
  t.a = t.b = t.pinned = t.managed = nullptr;
  greet<<<1, 1>>>();  // FAULT
  if (fixed) cudaDeviceSynchronize();
}

__global__ void shift(int* values, int limit) {
  if (int(threadIdx.x) < limit) values[threadIdx.x + 1] = 1;  // FAULT
}

void one_past_the_end(Things& t) {  // out-of-bounds: a[1024]
  shift<<<1, n>>>(t.a, fixed ? n - 1 : n);
}

void used_after_free(Things& /*t*/) {  // invalid-pointer
  int* buffer = nullptr;
  cudaMalloc(&buffer, bytes);    // FAULT
  if (!fixed) cudaFree(buffer);  // FAULT
  fill<<<1, n>>>(buffer, 1);
  if (fixed) cudaFree(buffer);
}

void copied_before_written(Things& t) {  // uninitialized
  std::vector<int> host(n);
  fill<<<1, n / 2>>>(fixed ? t.b : t.a, 1);
  cudaMemcpy(host.data(), t.b, bytes, cudaMemcpyDeviceToHost);  // FAULT
}

__global__ void double_in_place(int* values, int offset) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  const int value = values[i];               // FAULT
  values[(i + offset) % n] = 2 * value + 1;  // FAULT
}

void in_place_across_blocks(Things& t) {  // race
  double_in_place<<<4, n / 4>>>(t.a, fixed ? 0 : n / 4);
}

__global__ void pick(int* out, int index) {
  int table[16];
  for (int i = 0; i < 16; ++i) table[i] = out[i];
  out[16] = table[index];  // FAULT
}

void local_array(Things& t) {  // out-of-bounds
  pick<<<1, 1>>>(t.a, fixed ? 15 : 16);
}

__global__ void use_heap(int* out, int frees) {
  auto* own = static_cast<int*>(malloc(4 * sizeof(int)));
  for (int i = 0; i < 4; ++i) own[i] = i;
  *out = own[*out];
  for (int i = 0; i < frees; ++i) free(own);  // FAULT
}

void freed_twice_in_kernel(Things& t) {  // invalid-pointer
  use_heap<<<1, 1>>>(t.a, fixed ? 1 : 2);
}

__global__ void wait_for(const volatile int* flag, int value) {
  while (*flag != value) continue;  // FAULT
}

void waits_for_ever(Things& t) {  // timeout
  wait_for<<<1, 1>>>(t.a, fixed ? 0 : 1);
}

void pinned_never_freed(Things& /*t*/) {  // leak: `staging`
  int* staging = nullptr;
  cudaMallocHost(&staging, bytes);  // FAULT
  if (fixed) cudaFreeHost(staging);
}

void allocated_in_another_stream(Things& t) {  // stream-order: may not exist yet
  int* own = nullptr;
  cudaMallocAsync(&own, bytes, t.first);  // FAULT
  if (fixed) t.second_waits_for_first();
  fill<<<1, n, 0, t.second>>>(own, 1);  // FAULT
  cudaStreamSynchronize(t.second);
  cudaFreeAsync(own, t.first);
}

void pool_does_not_wait(Things& t) {  // invalid-pointer: has been freed
  int* own = nullptr;
  cudaMallocAsync(&own, bytes, t.first);
  fill<<<1, n, 0, t.first>>>(own, 1);
  if (fixed) cudaStreamSynchronize(t.first);
  cudaFree(own);  // FAULT
}

void clear(void* buffer) {
  if (!fixed) cudaMemset(buffer, 0, bytes);  // FAULT
}

void call_in_host_function(Things& t) {  // api-error: must make no CUDA call
  cudaLaunchHostFunc(t.first, clear, t.a);
  cudaStreamSynchronize(t.first);
}

__device__ __noinline__ void meet(bool takes_part) {
  if (takes_part) __syncthreads();  // FAULT
}

__global__ void meet_twice(unsigned first_time) {
  meet(threadIdx.x < first_time);
  meet(true);
}

void barrier_in_a_helper(Things& /*t*/) {  // barrier
  meet_twice<<<1, 32>>>(fixed ? 32 : 16);
}

void threads_share_a_buffer(Things& t) {  // stream-order: another host thread
  const auto job = [](int* buffer, cudaStream_t stream) {
    fill<<<1, n, 0, stream>>>(buffer, 7);  // FAULT
    cudaStreamSynchronize(stream);
  };
  std::thread one(job, t.a, t.first);
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  std::thread(job, fixed ? t.b : t.a, t.second).join();
  one.join();
}

void reader_has_waited_for_other_work(Things& t) {  // stream-order: another host thread
  std::thread writer([&] {
    fill<<<1, n, 0, t.first>>>(t.a, 7);  // FAULT
    cudaStreamSynchronize(t.first);
  });
  for (int turn = 0; turn < 3; ++turn) {
    fill<<<1, n, 0, t.second>>>(t.b, turn);
    cudaStreamSynchronize(t.second);
  }
  if (fixed) writer.join();
  copy<<<1, n, 0, t.second>>>(t.b, t.a);  // FAULT
  cudaStreamSynchronize(t.second);
  if (!fixed) writer.join();
}

void upload_still_on_its_way(Things& t) {  // stream-order: on their way
  const std::vector<int> host(n, 7);
  cudaMemcpy(t.a, host.data(), bytes, cudaMemcpyHostToDevice);  // FAULT
  if (fixed) cudaStreamSynchronize(nullptr);
  copy<<<1, n, 0, t.first>>>(t.b, t.a);  // FAULT
}

void download_overruns_vector(Things& t) {   // out-of-bounds: byte 4 of `host`, which has only 4096
  std::vector<int> host(fixed ? n + 1 : n);  // FAULT
  cudaMemcpy(&host[1], t.a, bytes, cudaMemcpyDeviceToHost);  // FAULT
}

__constant__ int weights[n];
int few_weights[n / 2];

void upload_overruns_global(Things& /*t*/) {  // out-of-bounds: `few_weights`, which has only 2048
  cudaMemcpyToSymbol(weights, few_weights, fixed ? bytes / 2 : bytes);  // FAULT
}

void download_overruns_local(Things& t) {  // out-of-bounds: `first`, which has only 4
  int first = 0;
  cudaMemcpy(&first, t.a, fixed ? sizeof first : sizeof(double), cudaMemcpyDeviceToHost);  // FAULT
}

void device_pitch_on_the_host(Things& t) {  // out-of-bounds: start 512 bytes apart
  std::vector<char> host(800);              // FAULT
  const std::size_t pitch = fixed ? 100 : 512;
  cudaMemcpy2D(host.data(), pitch, t.a, 512, 100, 8, cudaMemcpyDeviceToHost);  // FAULT
}

void time_asked_too_soon(Things& t) {  // api-error: nothing has waited for the stop event
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&stop);
  for (int turn = 0; turn < 8; ++turn) {
    cudaEventRecord(t.event);
    cudaEventRecord(stop);
    float ms = 0;
    while (cudaEventElapsedTime(&ms, t.event, stop) != cudaSuccess && fixed) continue;  // FAULT
  }
}

__global__ void both_kinds_of_shared(int* out) {
  __shared__ int fixed_part[n];
  extern __shared__ int dynamic_part[];
  fixed_part[threadIdx.x] = dynamic_part[threadIdx.x] = int(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = fixed_part[n - 1 - threadIdx.x] + dynamic_part[0];
}

void allow_shared(int size) {
  cudaFuncSetAttribute(both_kinds_of_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, size);
}

void static_shared_counts_too(Things& t) {  // launch-error: Together they make 53248
  if (fixed) allow_shared(48 << 10);
  both_kinds_of_shared<<<1, n, 48 << 10>>>(t.a);  // FAULT
}

void opted_in_to_too_little(Things& t) {  // launch-error: has set its limit to 1024
  allow_shared(fixed ? bytes : n);
  both_kinds_of_shared<<<1, n, bytes>>>(t.a);  // FAULT
}

void more_shared_than_the_card_has(Things& t) {  // launch-error: at most 228352
  allow_shared(228352);
  both_kinds_of_shared<<<1, n, fixed ? 228352 : 228353>>>(t.a);  // FAULT
}

void memset_to_one(Things& t) {  // wrong-result: is 16843009, not 1
  cudaMemset(t.a, 1, bytes);     // FAULT
  if (fixed) fill<<<1, n>>>(t.a, 1);
  copy<<<1, n>>>(t.b, t.a);
}

void memset_to_largest_int(Things& t) {                     // wrong-result: each int -1
  cudaMemset(t.a, fixed ? 0x7f7f7f7f : 0x7fffffff, bytes);  // FAULT
  copy<<<1, n>>>(t.b, t.a);
}

void memset_read_by_the_host(Things& t) {           // wrong-result: each int 84215045
  if (!fixed) cudaMemset(t.a, 5, n * sizeof(int));  // FAULT
  if (fixed) cudaMemset(t.a, 5, n * sizeof(char));
  cudaMemcpy(t.pinned, t.a, n, cudaMemcpyDeviceToHost);
}

void memset_declared_as_floats(Things& t) {  // wrong-result: each float NaN
  float* scores = nullptr;
  cudaMalloc(&scores, bytes);
  cudaMemset(scores, fixed ? 0 : -1, bytes);  // FAULT
  cudaMemcpy(t.pinned, scores, bytes, cudaMemcpyDeviceToHost);
  cudaFree(scores);
}

__global__ void halve(float* reals) { reals[threadIdx.x] *= 0.5F; }

void memset_floats_to_minus_one(Things& t) {  // wrong-result: is NaN, not -1
  cudaMemset(t.a, -1, bytes);                 // FAULT
  if (fixed) copy<<<1, n>>>(t.b, t.a);
  if (!fixed) halve<<<1, n>>>(reinterpret_cast<float*>(t.a));
}

void memset_of_bytes_read_as_words(Things& t) {  // wrong-result: is 16843009, not 1
  unsigned char* mask = nullptr;
  cudaMalloc(&mask, bytes);
  cudaMemset(mask, 1, bytes);
  cudaMemset(t.a, 1, bytes);  // FAULT
  copy<<<1, n>>>(t.b, fixed ? reinterpret_cast<int*>(mask) : t.a);
  cudaFree(mask);
}

void memset_size_first(Things& t) {          // wrong-result: The value comes before the size
  cudaMemset(t.a, fixed ? 0xff : bytes, 0);  // FAULT
}

constexpr std::size_t row_bytes = 100 * sizeof(int);
constexpr int rows = 10;

__global__ void fill_rows(int* cells, std::size_t step) {
  cells[blockIdx.x * step / sizeof(int) + threadIdx.x] = 2;  // FAULT
}

void kernel_steps_by_width(Things& t) {  // uninitialized: nothing beyond row 7
  int* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, row_bytes, rows);
  // Whole padded rows are right, even if they are not all that is copied.
  if (fixed) fill_rows<<<rows / 2, pitch / sizeof(int)>>>(image, pitch);
  if (!fixed) fill_rows<<<rows, row_bytes / sizeof(int)>>>(image, row_bytes);
  cudaMemcpy2D(t.pinned, row_bytes, image, pitch, row_bytes, rows, cudaMemcpyDefault);  // FAULT
  cudaFree(image);
}

void cleared_rows_stepped_by_width(Things& t) {  // wrong-result: by the pitch, not by the width
  int* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, row_bytes, rows);
  cudaMemset2D(image, pitch, 0, row_bytes, rows);
  fill_rows<<<rows, row_bytes / sizeof(int)>>>(image, row_bytes);
  const std::size_t step = fixed ? row_bytes : pitch;  // No gaps on either side is right too.
  cudaMemcpy2D(t.pinned, row_bytes, image, step, row_bytes, rows, cudaMemcpyDefault);  // FAULT
  cudaFree(image);
}

void pitched_rows_copied_flat(Things& /*t*/) {  // uninitialized: Use cudaMemcpy2D
  int* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, row_bytes, rows);
  fill_rows<<<rows, row_bytes / sizeof(int)>>>(image, pitch);
  std::vector<char> host(rows * pitch);
  cudaMemcpy(host.data(), image, rows * (fixed ? pitch : row_bytes), cudaMemcpyDefault);  // FAULT
  cudaFree(image);
}

void rows_copied_as_one(Things& t) {  // out-of-bounds: What `matrix` holds is pointers
  std::vector<std::vector<int>> matrix(rows, std::vector<int>(row_bytes / sizeof(int)));
  if (!fixed) cudaMemcpy(t.a, matrix.data(), rows * row_bytes, cudaMemcpyHostToDevice);  // FAULT
}

__global__ void try_heap(int* out) {
  void* huge = malloc(std::size_t{1} << 30);
  *out = huge == nullptr;
  if (huge) printf("%p\n", huge);
}

void null_is_not_the_heaps(Things& t) {  // invalid-pointer: and that the allocation succeeded
  try_heap<<<1, 1>>>(t.a);
  fill<<<1, n>>>(fixed ? t.b : nullptr, 1);
}

struct Shape {
  __host__ __device__ virtual int sides() const { return 3; }
};

__global__ void count_sides(int* out, const Shape* shape) {
  const Shape own;
  *out = (shape ? shape : &own)->sides();  // FAULT
}

void object_on_the_host(Things& t) {  // invalid-pointer: Construct it on the device
  const Shape shape;
  count_sides<<<1, 1>>>(t.a, fixed ? nullptr : &shape);
}

using Step = int (*)(int);

__global__ void take_step(int* out, Step* const* steps) {
  if (*steps) *out = (*steps)[*out](1);  // FAULT
}

void function_table_on_the_host(Things& t) {  // invalid-pointer: Declare the table __device__
  static Step steps[1];
  auto* holder = reinterpret_cast<Step**>(t.managed);
  *holder = fixed ? nullptr : steps;
  take_step<<<1, 1>>>(t.a, holder);
}

__global__ void print_progress(int done, bool rightly) {
  for (int turn = 0; turn < done; ++turn) printf("%d of %*d, %s\n", done, 3, done, "so far");
  if (!rightly) printf("%d% of the work\n", done);  // FAULT NOLINT(clang-diagnostic-format*)
}

void percent_sign_in_printf(Things& /*t*/) {  // api-error: Print one with %%
  print_progress<<<1, 2>>>(2, fixed);
}

__global__ void print_byte(unsigned char byte) {
  printf("%hhu\n", byte);  // FAULT
}

void char_size_in_printf(Things& /*t*/) {  // api-error: has no hh
  if (!fixed) print_byte<<<1, 1>>>(1);
}

void flag_of_another_call(Things& /*t*/) {  // api-error: cudaStreamCreateWithFlags fails
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, fixed ? 0 : cudaEventDisableTiming);  // FAULT
}

template <int cells>
__global__ void tiled(int* out) {
  __shared__ int tile[cells];
  tile[threadIdx.x] = int(threadIdx.x);
  __syncthreads();
  *out = tile[*out];
}

void template_needs_opt_in(Things& t) {            // launch-error: (tiled<64>,
  tiled<64><<<1, 1, fixed ? 0 : 48 << 10>>>(t.a);  // FAULT
}

void other_threads_download(Things& t) {  // stream-order: Another host thread queued
  std::thread([&] {
    cudaMemcpyAsync(t.pinned, t.a, bytes, cudaMemcpyDeviceToHost, t.first);  // FAULT
    if (fixed) cudaStreamSynchronize(t.first);
  }).join();
  std::printf("%d\n", t.pinned[0]);  // FAULT
}

__global__ void gamma_correct(float* out, float level) {
  *out = powf(level, 1 / 2.2F);  // FAULT
}

void power_of_a_negative(Things& t) {  // wrong-result: in a line that works on -1.
  gamma_correct<<<1, 1>>>(reinterpret_cast<float*>(t.a), fixed ? 1 : -1);
}

__global__ void angle(float* out, float cosine) {
  *out = acosf(cosine);  // FAULT
}

void cosine_above_one(Things& t) {  // wrong-result: works on 1.0000001
  angle<<<1, 1>>>(reinterpret_cast<float*>(t.a), fixed ? 1 : 1.0000001F);
}

__global__ void weigh(double* out, double score) {
  *out = exp(score);  // FAULT
}

void exponential_of_a_double(Things& t) {  // wrong-result: passes that at 709.8
  weigh<<<1, 1>>>(reinterpret_cast<double*>(t.a), fixed ? 700 : 1000);
}

}  // namespace

int main(int argc, char** argv) {
#define CASE(name) \
  {                \
    #name, name    \
  }
  const std::map<std::string, void (*)(Things&)> cases{CASE(managed_read),
                                                       CASE(source_reused),
                                                       CASE(wrong_stream_waited_for),
                                                       CASE(other_half_of_buffer),
                                                       CASE(two_streams),
                                                       CASE(overlapping_chunks),
                                                       CASE(default_stream_does_not_wait),
                                                       CASE(freed_in_another_stream),
                                                       CASE(ends_without_waiting),
                                                       CASE(one_past_the_end),
                                                       CASE(used_after_free),
                                                       CASE(copied_before_written),
                                                       CASE(in_place_across_blocks),
                                                       CASE(local_array),
                                                       CASE(freed_twice_in_kernel),
                                                       CASE(waits_for_ever),
                                                       CASE(pinned_never_freed),
                                                       CASE(allocated_in_another_stream),
                                                       CASE(pool_does_not_wait),
                                                       CASE(call_in_host_function),
                                                       CASE(barrier_in_a_helper),
                                                       CASE(threads_share_a_buffer),
                                                       CASE(reader_has_waited_for_other_work),
                                                       CASE(upload_still_on_its_way),
                                                       CASE(download_overruns_vector),
                                                       CASE(upload_overruns_global),
                                                       CASE(download_overruns_local),
                                                       CASE(device_pitch_on_the_host),
                                                       CASE(time_asked_too_soon),
                                                       CASE(static_shared_counts_too),
                                                       CASE(opted_in_to_too_little),
                                                       CASE(more_shared_than_the_card_has),
                                                       CASE(memset_to_one),
                                                       CASE(memset_to_largest_int),
                                                       CASE(memset_read_by_the_host),
                                                       CASE(memset_declared_as_floats),
                                                       CASE(memset_floats_to_minus_one),
                                                       CASE(memset_of_bytes_read_as_words),
                                                       CASE(memset_size_first),
                                                       CASE(kernel_steps_by_width),
                                                       CASE(cleared_rows_stepped_by_width),
                                                       CASE(pitched_rows_copied_flat),
                                                       CASE(rows_copied_as_one),
                                                       CASE(null_is_not_the_heaps),
                                                       CASE(object_on_the_host),
                                                       CASE(function_table_on_the_host),
                                                       CASE(percent_sign_in_printf),
                                                       CASE(char_size_in_printf),
                                                       CASE(flag_of_another_call),
                                                       CASE(template_needs_opt_in),
                                                       CASE(other_threads_download),
                                                       CASE(power_of_a_negative),
                                                       CASE(cosine_above_one),
                                                       CASE(exponential_of_a_double)};
  fixed = argc > 2;
  Things things;
  cases.at(argv[1])(things);
}
