// Usage: app [overrun | leak | copy | crash | PLUGIN]
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdio>
#include <string>

extern "C" int count();
void scale(int* data, int n);

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  int* data = nullptr;
  cudaMalloc(&data, count() * sizeof(int));
  cudaMemset(data, 0, count() * sizeof(int));
  scale(data, count() + (mode == "overrun"));
  if (mode.ends_with(".so")) {
    void* plugin = dlopen(mode.c_str(), RTLD_NOW);
    reinterpret_cast<void (*)(int*)>(dlsym(plugin, "fetch"))(data);
    dlclose(plugin);
  }
  if (mode == "crash") return *data;
  int results[3] = {};
  cudaMemcpy(results, data, sizeof results + (mode == "copy" ? 4 : 0), cudaMemcpyDeviceToHost);
  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, 0);
  std::printf("%d %d, code %d, card %d%d0\n", results[1], results[2], results[0], card.major,
              card.minor);
  if (mode != "leak") cudaFree(data);
}
