#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#ifdef __ELF__
// Only the LLVM and Intel OpenMP runtimes define this function. They read their environment variables before `main`.
extern "C" [[gnu::weak]] void kmp_set_defaults(const char* settings);
#endif

namespace whittle {

/// Makes glibc retain freed memory. A scribble round allocates and frees many buffers of a few megabytes. By default
/// glibc unmaps each, and the resulting page faults take longer than the computation.
inline void configure_heap_retention() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
#endif
}

/// Returns free heap memory to the operating system. Call it after loading weights, because the GUI threads cannot
/// reuse those buffers.
inline void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

/// By default, idle OpenMP threads spin for 200 ms on the cores that are needed to save and render the prediction.
inline void reduce_openmp_spin_time() {
#ifdef __ELF__
  if (kmp_set_defaults != nullptr) kmp_set_defaults("KMP_BLOCKTIME=1");
#endif
}

}  // namespace whittle
