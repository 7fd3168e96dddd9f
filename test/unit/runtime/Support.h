// What the runtime's tests share: a small valid bundle, and ways to look at a
// Result.

#ifndef CUDA2IR_TEST_RUNTIME_SUPPORT_H
#define CUDA2IR_TEST_RUNTIME_SUPPORT_H

#include "Bundle/Bundle.h"

#include <gtest/gtest.h>

namespace cuda2ir {

template <class T> std::string bytesOf(const std::vector<T> &Values) {
  return {reinterpret_cast<const char *>(Values.data()),
          Values.size() * sizeof(T)};
}

inline BufferSpec bufferOf(std::string Name, ScalarType Type, uint64_t Count,
                           FillRecipe Fill = {}) {
  return {Name, {scalarInfo(Type).Size, {{"", 0, Type, 1}}}, Count, Fill};
}

/// The mock driver's kernel, over eight values.
inline BundleModule twiceModule(std::string Ours = "good",
                                std::string Reference = "good") {
  KernelRun Run{"ns::twice<float>", "twice"};
  Run.Block = {32, 1, 1};
  Run.Buffers = {bufferOf("in", ScalarType::F32, 8, {FillRecipe::Iota}),
                 bufferOf("out", ScalarType::F32, 8, {FillRecipe::Zeros})};
  Run.Parameters = {{"in", std::string(8, '\0'), {{0, 0}}},
                    {"out", std::string(8, '\0'), {{0, 1}}},
                    {"n", bytesOf<int>({8})}};
  return {"twice.cu", "sm_90", Ours, "nvcc", Reference, {Run}};
}

template <class T> std::string messageOf(const Result<T> &Outcome) {
  return Outcome ? "(success)" : Outcome.failure().Message;
}

inline testing::AssertionResult contains(const std::string &Text,
                                         const std::string &Part) {
  if (Text.find(Part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << Part << "\" in:\n" << Text;
}

} // namespace cuda2ir

#define EXPECT_HAS(Text, Part) EXPECT_TRUE(contains(Text, Part))

#endif
