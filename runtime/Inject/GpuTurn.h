// Processes that share a GPU spoil each other's timings. If they all name one
// file in $CUDA2IR_GPU_LOCK, they take turns. Otherwise this does nothing.

#pragma once

namespace cuda2ir {

/// While one exists, this process has the GPU. It keeps the GPU a moment
/// longer, so that many short launches do not each wait for all other
/// processes.
class GpuTurn {
public:
  GpuTurn();
  GpuTurn(const GpuTurn &) = delete;
  ~GpuTurn();

  static constexpr const char *Variable = "CUDA2IR_GPU_LOCK";
  static bool isNeeded();

private:
  bool IsHeld = isNeeded();
};

} // namespace cuda2ir
