// Computes `pow(0.5, 23.0)` and the like while compiling. nvcc does so with the
// host's C library, for these functions, and only where the arguments are
// constants before any inlining. The last bit of such a result may differ from
// the GPU's, so this follows nvcc in each of those points.

#include "Passes/Passes.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;

namespace cuda2ir {
namespace {

std::optional<double> evaluate(StringRef Name, ArrayRef<double> Arguments) {
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  if (Binary Run = StringSwitch<Binary>(Name)
                       .Case("atan2", ::atan2)
                       .Case("fmod", ::fmod)
                       .Case("pow", ::pow)
                       .Default(nullptr);
      Run && Arguments.size() == 2)
    return Run(Arguments[0], Arguments[1]);
  if (Unary Run = StringSwitch<Unary>(Name)
                      .Case("acos", ::acos)
                      .Case("asin", ::asin)
                      .Case("atan", ::atan)
                      .Case("cos", ::cos)
                      .Case("cosh", ::cosh)
                      .Case("exp", ::exp)
                      .Case("exp2", ::exp2)
                      .Case("log", ::log)
                      .Case("log10", ::log10)
                      .Case("sin", ::sin)
                      .Case("sinh", ::sinh)
                      .Case("tan", ::tan)
                      .Case("tanh", ::tanh)
                      .Default(nullptr);
      Run && Arguments.size() == 1)
    return Run(Arguments[0]);
  return std::nullopt;
}

/// Zeros, subnormals, infinities and NaN are left to the GPU, where the result
/// depends on the flush mode.
Constant *fold(const CallInst &Call, StringRef Name) {
  SmallVector<double, 2> Arguments;
  for (const Value *Each : Call.args()) {
    const auto *Known = dyn_cast<ConstantFP>(Each);
    if (!Known || !Known->getValue().isNormal())
      return nullptr;
    Arguments.push_back(Known->getValue().convertToDouble());
  }
  std::optional<double> Exact = evaluate(Name, Arguments);
  if (!Exact)
    return nullptr;
  auto *Rounded = cast<ConstantFP>(ConstantFP::get(Call.getType(), *Exact));
  return Rounded->getValue().isNormal() ? Rounded : nullptr;
}

} // namespace

bool foldMath(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    StringRef Name = F.getName();
    Type *Real = F.getReturnType();
    if (!Name.consume_front("__nv_") ||
        !(Real->isDoubleTy() || (Real->isFloatTy() && Name.consume_back("f"))))
      continue;
    for (User *U : make_early_inc_range(F.users()))
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && Call->getCalledFunction() == &F &&
          !Call->getFunction()->getName().starts_with("__"))
        if (Constant *Result = fold(*Call, Name)) {
          Call->replaceAllUsesWith(Result);
          Call->eraseFromParent();
          Changed = true;
        }
  }
  return Changed;
}

} // namespace cuda2ir
