// A program that times a kernel launches it again and again on the same input.
// The emulator is deterministic, so such a launch need not run again.
//
// When a slow launch comes a second time, we keep a copy of every object that
// it touches, from before and from after it. If it comes once more, and those
// objects hold what they held before, they are given what they held after.

#pragma once

#include "Cpu/Device.h"
#include "Emulator/Execution/Memory.h"

#include <functional>
#include <mutex>

namespace cuda2ir::cpu {

class Repeats {
public:
  struct Limits {
    uint64_t Bytes = 0; ///< Of all copies together.
    /// A launch is worth copies if it takes this long in all, and this long for
    /// each byte of the objects that it touches.
    double Seconds = 100e-6, SecondsPerByte = 0.5e-9;
  };
  using Finder = std::function<std::optional<emulator::Object>(uint64_t)>;
  Repeats(Finder Find, Limits Limit) : Find(std::move(Find)), Limit(Limit) {}

  struct Outcome {
    LaunchResult Result;
    /// Whether it has read and changed nothing but the objects given to
    /// `touch`.
    bool IsRepeatable = true;
    /// Whether it may have talked to the host through managed or pinned memory.
    bool MayHaveWaited = false;
  };
  /// Calls Run, or has the same effect. Key is all that the launch depends on,
  /// other than memory. Only one thread at a time may call this.
  LaunchResult launch(const std::string &Key,
                      const std::function<Outcome()> &Run);
  /// Run must call this, from any thread, before it first accesses an object.
  void touch(const emulator::Object &Target);
  /// Whatever else changes or frees the device's memory must do so in Write.
  void change(const std::function<void()> &Write);

private:
  struct Contents;
  using Copy = std::shared_ptr<const Contents>;
  struct Effect {
    uint64_t Size = 0;
    Copy Before, After;
  };
  using Effects = std::map<uint64_t, Effect>; ///< By the object's address.
  struct History {
    uint64_t Runs = 0; ///< Since it was last skipped.
    std::optional<Effects> Known;
    LaunchResult Result;
  };
  /// An object's latest copy, and the value of Changes when it was still true.
  struct Latest {
    std::weak_ptr<const Contents> Of;
    std::optional<uint64_t> TrueAt;
  };

  bool holds(const emulator::Object &Target, const Copy &Wanted);
  Copy copyOf(const emulator::Object &Target);
  bool replay(const Effects &Known);
  bool finishRecord(const Outcome &Ended);
  void forgetFreed();

  const Finder Find;
  const Limits Limit;
  std::mutex Lock;
  uint64_t Changes = 0, CopiedBytes = 0;
  std::unordered_map<uint64_t, Latest> Latests;
  std::unordered_map<std::string, History> Histories;
  Effects Touched; ///< By the running launch.
  bool IsRecording = false;
};

} // namespace cuda2ir::cpu
