#include "Host/Bind.h"

#include "Kernel/Metadata.h"
#include "Target/NvccSymbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/NVPTXAddrSpace.h"

#include <map>

using namespace llvm;

namespace cuda2ir {
namespace {

std::string exactName(StringRef Symbol) { return Symbol.str(); }

/// The two compilers may spell a parameter's type differently in a symbol,
/// where it depends on an expression.
std::string nameWithoutParameters(StringRef Symbol) {
  return comparableName(Symbol.str(), [](const std::string &Plain) {
    ItaniumPartialDemangler Demangler;
    if (Demangler.partialDemangle(Plain.c_str()) || !Demangler.isFunction())
      return Plain;
    std::unique_ptr<char, decltype(&std::free)> Name(
        Demangler.getFunctionName(nullptr, nullptr), std::free);
    // Without template arguments, the parameters are what tells overloads
    // apart.
    return StringRef(Name.get()).ends_with(">") ? Name.get() : Plain;
  });
}

/// Renames one of Ours to each symbol in Wanted. A pair is made only where each
/// of the two has no other candidate.
Status rename(std::vector<StringRef> Wanted, std::vector<GlobalValue *> Ours,
              StringRef Kind) {
  for (auto *KeyOf : {exactName, sourceName, nameWithoutParameters}) {
    if (Wanted.empty())
      break;
    std::map<std::string, std::pair<decltype(Wanted), decltype(Ours)>> Groups;
    for (StringRef Symbol : std::exchange(Wanted, {}))
      Groups[KeyOf(Symbol)].first.push_back(Symbol);
    for (GlobalValue *Global : std::exchange(Ours, {}))
      Groups[KeyOf(Global->getName())].second.push_back(Global);
    for (auto &[Symbols, Globals] : make_second_range(Groups)) {
      if (Symbols.size() == 1 && Globals.size() == 1) {
        Globals[0]->setName(Symbols[0]);
        if (Globals[0]->getName() == Symbols[0])
          continue;
      }
      append_range(Wanted, Symbols);
      append_range(Ours, Globals);
    }
  }
  if (Wanted.empty())
    return success();
  return inputError(formatv(
      "the host registers the {0} '{1}' ({2}), which is not in our device code",
      Kind, sourceName(Wanted[0]), Wanted[0]));
}

Status checkVariable(const GlobalVariable &Ours, const StubVariable &Host) {
  uint64_t Size = Ours.getDataLayout().getTypeAllocSize(Ours.getValueType());
  if (Size != Host.Size)
    return inputError(formatv("the variable '{0}' has {1} bytes for the host "
                              "and {2} in our device code",
                              sourceName(Host.Symbol), Host.Size, Size));
  if (Ours.getAddressSpace() != (Host.IsConstant
                                     ? NVPTXAS::ADDRESS_SPACE_CONST
                                     : NVPTXAS::ADDRESS_SPACE_GLOBAL))
    return inputError(formatv("the variable '{0}' is in another memory space "
                              "for the host than in our device code",
                              sourceName(Host.Symbol)));
  return success();
}

struct Extent {
  uint64_t Offset, Size;
};

/// Where NVPTX puts each parameter. This reads the IR and not our metadata,
/// since a pass or an edit may have changed the function.
std::vector<Extent> parameterLayout(const Function &Kernel) {
  const DataLayout &Layout = Kernel.getDataLayout();
  std::vector<Extent> All;
  uint64_t End = 0;
  for (const Argument &Parameter : Kernel.args()) {
    Type *T = Parameter.getType();
    Align Alignment;
    if (Parameter.hasByValAttr()) {
      T = Parameter.getParamByValType();
      Alignment = Parameter.getParamAlign().valueOrOne();
    }
    End = alignTo(End, std::max(Alignment, Layout.getABITypeAlign(T)));
    All.push_back({End, Layout.getTypeAllocSize(T)});
    End += All.back().Size;
  }
  return All;
}

/// Code to insert into the stub, by the position that it goes before.
using Insertions = std::map<const char *, std::string>;

Status checkArguments(const Function &Ours, const StubKernel &Host,
                      Insertions &Assertions) {
  std::vector<Extent> Layout = parameterLayout(Ours);
  if (Layout.size() != Host.Arguments.size())
    return inputError(formatv("the kernel '{0}' has {1} parameters for the "
                              "host and {2} in our device code",
                              sourceName(Host.Symbol), Host.Arguments.size(),
                              Layout.size()));
  for (auto [Index, Parameter, Argument] : enumerate(Layout, Host.Arguments)) {
    if (Parameter.Offset != Argument.Offset)
      return inputError(
          formatv("argument {0} of the kernel '{1}' is at byte {2} for the "
                  "host and at byte {3} in our device code",
                  Index + 1, sourceName(Host.Symbol), Argument.Offset,
                  Parameter.Offset));
    Assertions[Argument.Call.data()] =
        formatv("__CUDA2IR_ASSERT(sizeof({0}) == {1}, \"cuda2ir-nvcc: argument "
                "{2} of the kernel {3} has {1} bytes in the device code, and "
                "another size on the host\"); ",
                Argument.Variable, Parameter.Size, Index + 1, Host.Symbol);
  }
  return success();
}

constexpr StringRef AssertMacro = R"(#if __cplusplus >= 201103L
#define __CUDA2IR_ASSERT(condition, why) static_assert(condition, why)
#else
#define __CUDA2IR_ASSERT(condition, why) (void)sizeof(char[(condition) ? 1 : -1])
#endif
)";

} // namespace

std::string sourceName(StringRef Symbol) {
  return comparableName(
      Symbol.str(), [](const std::string &Plain) { return demangle(Plain); });
}

Result<std::string> bindToStub(Module &M, const Stub &Host) {
  std::vector<GlobalValue *> Kernels, Variables;
  for (Function &F : M)
    if (isKernel(F) && !F.isDeclaration())
      Kernels.push_back(&F);
  for (GlobalVariable &Variable : M.globals())
    if (!Variable.isDeclaration())
      Variables.push_back(&Variable);
  std::vector<StringRef> KernelSymbols, VariableSymbols;
  for (const StubKernel &Kernel : Host.Kernels)
    KernelSymbols.push_back(Kernel.Symbol);
  auto Defined =
      make_filter_range(Host.Variables, [](const StubVariable &Each) {
        return !Each.IsExternal;
      });
  for (const StubVariable &Variable : Defined)
    VariableSymbols.push_back(Variable.Symbol);
  CUDA2IR_TRY(rename(KernelSymbols, Kernels, "kernel"));
  CUDA2IR_TRY(rename(VariableSymbols, Variables, "variable"));

  for (const StubVariable &Variable : Defined)
    CUDA2IR_TRY(checkVariable(*M.getNamedGlobal(Variable.Symbol), Variable));
  Insertions Assertions;
  for (const StubKernel &Kernel : Host.Kernels)
    CUDA2IR_TRY(
        checkArguments(*M.getFunction(Kernel.Symbol), Kernel, Assertions));

  std::string Amended = AssertMacro.str();
  const char *Copied = Host.Text.begin();
  for (const auto &[At, Code] : Assertions)
    Amended.append(std::exchange(Copied, At), At).append(Code);
  return Amended.append(Copied, Host.Text.end());
}

} // namespace cuda2ir
