// The loads and stores with cache hints, which nvcc has and clang lacks. For clangd and clang-tidy.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#define LAB_LOAD(name) \
  template <class T>   \
  __device__ T name(const T* from);
#define LAB_STORE(name) \
  template <class T>    \
  __device__ void name(T* to, decltype(T{}) value);
LAB_LOAD(__ldca)
LAB_LOAD(__ldcg)
LAB_LOAD(__ldcs)
LAB_LOAD(__ldcv)
LAB_LOAD(__ldlu)
LAB_STORE(__stcg)
LAB_STORE(__stcs)
LAB_STORE(__stwb)
LAB_STORE(__stwt)
#undef LAB_LOAD
#undef LAB_STORE
// NOLINTEND(bugprone-reserved-identifier)
