#include "models/training/cuda_streams.h"

#include <ATen/Parallel.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace whittle {

void run_on_side_stream(at::Device device, const std::function<void()>& task) {
  at::set_num_threads(1);
  c10::OptionalStreamGuard guard;
  if (!device.is_cpu()) {
    const c10::impl::VirtualGuardImpl backend(device.type());
    guard.reset_stream(backend.getStreamFromGlobalPool(backend.getDevice(), true));
  }
  task();
}

void synchronize_stream(at::Device device) {
  if (device.is_cpu()) return;
  const c10::impl::VirtualGuardImpl backend(device.type());
  backend.getStream(backend.getDevice()).synchronize();
}

}  // namespace whittle
