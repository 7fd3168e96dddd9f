#include "Options/ArchitectureFlags.h"

#include "Options/FlagTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir {

static void addOnce(std::vector<Architecture> &List, Architecture Arch) {
  if (!is_contained(List, Arch))
    List.push_back(Arch);
}

/// `compute_90` and `lto_90` ask for no machine code.
static Status addIfReal(std::vector<Architecture> &List, StringRef Name) {
  CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Name));
  if (Name.starts_with("sm_"))
    addOnce(List, Arch);
  return success();
}

static Status addArchitecture(CompileOptions &Options, StringRef Name) {
  if (Name == "native") {
    Options.NativeArchitecture = true;
  } else if (Name == "all" || Name == "all-major") {
    Options.AllArchitectures = true;
    Options.OnlyMajorArchitectures = Name != "all";
  } else {
    CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Name));
    addOnce(Options.Architectures, Arch);
  }
  return success();
}

Status applyArchFlag(CompileOptions &Options, StringRef List) {
  for (const std::string &Name : splitList(List))
    CUDA2IR_TRY(addArchitecture(Options, Name));
  Options.LastArchFlag = List;
  return success();
}

Status applyCodeFlag(CompileOptions &Options, StringRef Name) {
  for (StringRef Each : split(Name.trim("\"'[]"), ','))
    CUDA2IR_TRY(addIfReal(Options.CodeFlags, Each));
  return success();
}

Status applyOffloadArchFlag(CompileOptions &Options, StringRef Name) {
  if (Result<Architecture> Arch = parseArchitecture(Name))
    Options.Generated.push_back({*Arch});
  return addArchitecture(Options, Name);
}

// The list after `code=` may stand in brackets or in quotes.
Status applyGencodeFlag(CompileOptions &Options, StringRef Value) {
  std::optional<Architecture> Virtual;
  std::vector<Architecture> Real;
  for (StringRef Part : split(Value, ',')) {
    constexpr StringRef Wrapping = "\"'\\[] ";
    Part = Part.trim(Wrapping);
    if (Part.consume_front("arch=")) {
      CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Part.trim(Wrapping)));
      Virtual = Arch;
    } else if (!Part.empty()) {
      Part.consume_front("code=");
      CUDA2IR_TRY(addIfReal(Real, Part.trim(Wrapping)));
    }
  }
  if (!Virtual)
    return usageError("it needs arch=compute_XX");
  addOnce(Options.Architectures, *Virtual);
  Options.Generated.push_back({*Virtual, std::move(Real)});
  return success();
}

void keepLastArchFlag(CompileOptions &Options) {
  if (Options.LastArchFlag.empty())
    return;
  Options.NativeArchitecture = Options.AllArchitectures = false;
  Options.Architectures.clear();
  for (const std::string &Name : splitList(Options.LastArchFlag))
    (void)addArchitecture(Options, Name); // It was checked when it was given.
  for (const GeneratedCode &Code : Options.Generated)
    addOnce(Options.Architectures, Code.Virtual);
}

std::vector<Architecture> realArchitectures(const CompileOptions &Options,
                                            Architecture Virtual) {
  std::vector<Architecture> Real;
  for (const GeneratedCode &Code : Options.Generated)
    if (Code.Virtual == Virtual)
      for (Architecture Arch : Code.Real)
        addOnce(Real, Arch);
  if (Result<Architecture> Named = parseArchitecture(Options.LastArchFlag);
      Named && *Named == Virtual) {
    for (Architecture Arch : Options.CodeFlags)
      addOnce(Real, Arch);
    if (Options.CodeFlags.empty() && Options.LastArchFlag.starts_with("sm_"))
      addOnce(Real, Virtual);
  }
  std::ranges::sort(Real, {}, [](Architecture Arch) {
    return std::pair(Arch.Number, Arch.Suffix);
  });
  return Real;
}

} // namespace cuda2ir
