#pragma once

// Lists and reports set the daemon's peak memory, and glibc keeps much of what they free.

#include <malloc.h>

namespace bidgate::daemon {

// Once it has freed one large buffer, glibc keeps later ones in the heap of each thread that used
// them. A list passes several through several threads. Fixed thresholds have them given back, and
// are still above what a bid allocates.
inline void give_back_large_buffers() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
#endif
}

// A freed table lies between live ones, where trimming the heap's end does not reach.
inline void give_back_free_pages() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace bidgate::daemon
