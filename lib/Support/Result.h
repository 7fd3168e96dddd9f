// Library functions return a value or a Failure, and only the tools print.
// A Failure carries the exit status that it deserves, so the place that knows
// whose fault it is (the input's, the command line's, the machine's or ours)
// is the place that decides.

#pragma once

#include <string>
#include <utility>
#include <variant>

namespace cuda2ir {

enum class ExitStatus {
  Success = 0,
  Error = 1,        ///< Bad input, an error finding, a mismatch or a fault.
  Usage = 2,        ///< A wrong command line.
  Inconclusive = 3, ///< No toolkit, no GPU, or no conclusive verdict.
  Bug = 70,         ///< Our own fault.
};

struct Failure {
  ExitStatus Status;
  /// Lower case, with no "error:" before it.
  std::string Message;
  /// Whether diagnostics give the reasons, so that Message need not be shown.
  bool Diagnosed = false;
};

inline Failure inputError(std::string Message) {
  return {ExitStatus::Error, std::move(Message)};
}
/// The input has errors, and the caller's diagnostics describe them.
inline Failure diagnosedError() {
  return {ExitStatus::Error, "the file does not translate", true};
}
inline Failure usageError(std::string Message) {
  return {ExitStatus::Usage, std::move(Message)};
}
inline Failure unavailable(std::string Message) {
  return {ExitStatus::Inconclusive, std::move(Message)};
}
inline Failure internalError(std::string Message) {
  return {ExitStatus::Bug, std::move(Message)};
}

template <class T> class [[nodiscard]] Result {
public:
  Result(T Value) : State(std::move(Value)) {}
  Result(Failure Why) : State(std::move(Why)) {}

  explicit operator bool() const { return State.index() == 0; }
  T &operator*() { return std::get<0>(State); }
  const T &operator*() const { return std::get<0>(State); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Failure &failure() const { return std::get<1>(State); }

private:
  std::variant<T, Failure> State;
};

/// The result of a step that has no value.
using Status = Result<std::monostate>;
inline Status success() { return std::monostate{}; }

} // namespace cuda2ir

/// Returns the failure of a Result from the enclosing function.
#define CUDA2IR_TRY(Expression)                                                \
  do {                                                                         \
    if (auto &&Tried = (Expression); !Tried)                                   \
      return Tried.failure();                                                  \
  } while (false)

/// Declares Name as the value of a Result, or returns its failure.
#define CUDA2IR_TRY_VALUE(Name, Expression)                                    \
  auto Name##OrFailure = (Expression);                                         \
  if (!Name##OrFailure)                                                        \
    return Name##OrFailure.failure();                                          \
  auto &Name = *Name##OrFailure
