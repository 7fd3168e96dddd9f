// What `tune --program` asks of the library in the program, and what it hears
// back. The program first runs as a survey, which only watches its launches.
// Each later run holds races, in which variants replay one launch in turn.

#pragma once

#include "Bundle/Verdict.h"
#include "Support/Serialize.h"

#include <cstdint>

namespace cuda2ir {

/// Bytes of an argument for the survey to read.
struct Probe {
  uint64_t Parameter = 0, Offset = 0, Size = 0;
  /// If set, the value is whether the bytes are a multiple of this.
  uint64_t Alignment = 0;
};

struct KernelTask {
  size_t Module = 0, Kernel = 0; ///< In the job.
  std::vector<Probe> Probes;
  std::vector<uint64_t> Launches;  ///< To race on, counting from 0.
  std::vector<std::string> Cubins; ///< The plain code, and then the variants.
};

struct TuningTask {
  bool IsSurvey = false;
  /// Of the GPU: for one race, or after which the survey has seen enough.
  double Seconds = 0;
  std::vector<KernelTask> Kernels;
};

/// Launches that agree in all that the survey reads.
struct LaunchGroup {
  /// The block, the grid, and then a value for each probe.
  std::vector<uint64_t> Values;
  uint64_t First = 0, Count = 0;
  double Microseconds = 0; ///< Roughly, for one launch.

  static constexpr size_t BlockAt = 0, GridAt = 3, ProbesAt = 6;
};

struct KernelSurvey {
  size_t Task = 0;
  uint64_t Launches = 0;
  std::vector<LaunchGroup> Groups; ///< The first few.
  std::vector<char> Varies;        ///< For each value, over all launches.
  std::string Trouble;             ///< Why there is no group.

  double microseconds() const {
    double Sum = 0, Counted = 0;
    for (const LaunchGroup &Group : Groups) {
      Sum += Group.Microseconds * Group.Count;
      Counted += Group.Count;
    }
    return Counted ? Sum / Counted * Launches : 0;
  }
};

/// How one side did in a race.
struct Lap {
  double Microseconds = 0; ///< The median, or 0 if it did not run.
  double Spread = 0;       ///< Between the quartiles.
  bool WasCompared = false;
  Verdict Kind = Verdict::Inconclusive;
  std::string Message;
};

struct RaceResult {
  size_t Task = 0;
  uint64_t Launch = 0;
  std::string Trouble; ///< If set, the only lap that counts is a fault.
  Lap Original;
  std::vector<Lap> Laps; ///< One for each cubin.
};

inline auto fieldsOf(KernelTask &T) {
  return std::tie(T.Module, T.Kernel, T.Probes, T.Launches, T.Cubins);
}
inline auto fieldsOf(TuningTask &T) {
  return std::tie(T.IsSurvey, T.Seconds, T.Kernels);
}
inline auto fieldsOf(LaunchGroup &G) {
  return std::tie(G.Values, G.First, G.Count, G.Microseconds);
}
inline auto fieldsOf(KernelSurvey &S) {
  return std::tie(S.Task, S.Launches, S.Groups, S.Varies, S.Trouble);
}
inline auto fieldsOf(Lap &L) {
  return std::tie(L.Microseconds, L.Spread, L.WasCompared, L.Kind, L.Message);
}
inline auto fieldsOf(RaceResult &R) {
  return std::tie(R.Task, R.Launch, R.Trouble, R.Original, R.Laps);
}

/// The bytes of Value, after their count.
template <class T> std::string toRecord(const T &Value) {
  std::string Bytes(sizeof(uint64_t), 0);
  serialize([&](char *From, size_t Size) { Bytes.append(From, Size); },
            const_cast<T &>(Value));
  uint64_t Size = Bytes.size();
  return Bytes.replace(0, sizeof Size, reinterpret_cast<char *>(&Size),
                       sizeof Size);
}

/// A last record that was cut short is left out.
template <class T> std::vector<T> fromRecords(std::string_view Bytes) {
  std::vector<T> Values;
  uint64_t Size = 0;
  while (Bytes.copy(reinterpret_cast<char *>(&Size), sizeof Size) ==
             sizeof Size &&
         Size >= sizeof Size && Size <= Bytes.size()) {
    size_t Done = sizeof Size;
    serialize(
        [&](char *To, size_t Count) { Done += Bytes.copy(To, Count, Done); },
        Values.emplace_back());
    Bytes.remove_prefix(Size);
  }
  return Values;
}

} // namespace cuda2ir
