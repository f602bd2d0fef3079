#include "support/stack.h"

#include <llvm/Support/thread.h>

#include <exception>
#include <pthread.h>

namespace skerry {
namespace {

/// 0 if it is not known.
uintptr_t lowestStackAddress() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest);
}

} // namespace

void runOnNewStack(function_ref<void()> work, size_t bytes) {
  std::exception_ptr error;
  llvm::thread worker(std::optional<unsigned>(bytes), [&] {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  });
  worker.join();
  if (error) std::rethrow_exception(error);
}

bool isStackNearlyFull() {
  constexpr uintptr_t reserve = 128 << 10;
  thread_local const uintptr_t lowest = lowestStackAddress();
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - lowest < reserve;
}

} // namespace skerry
