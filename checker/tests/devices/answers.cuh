// What the programs that print the runtime's answers have in common.
#pragma once

#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>
#include <vector>

#define SHOW(...) std::printf("  %s -> %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) std::printf("  %s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

// CUDA 13 gave the functions about edges one more parameter.
#if CUDART_VERSION >= 13000
#define PLAIN_EDGES nullptr,
#else
#define PLAIN_EDGES
#endif

struct Case {
  const char* name;
  void (*run)();
};

// Each runs in a process of its own, since some errors are sticky.
inline int run_cases(const std::vector<Case>& cases, const char* only) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Case& each : cases) {
    if (only && std::string_view(only) != each.name) continue;
    std::printf("%s\n", each.name);
    if (fork() == 0) {
      alarm(60);
      each.run();
      _exit(0);
    }
    int status = 0;
    wait(&status);
    if (status != 0) std::printf("  ended with status %d\n", status);
  }
  return 0;
}
