#include <cuda_fp16.h>

void multiply(const half*, const half*, float*, int, int, int) {}
