#include "Host/NvccPlan.h"

#include "Options/FlagTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// The stub's file name, without its folder.
StringRef stubOf(ArrayRef<std::string> Words) {
  const auto *Flag = find(Words, "--stub_file_name");
  return Flag + 1 < Words.end() ? sys::path::filename(Flag[1]) : "";
}

Status readCiccStep(ArrayRef<std::string> Words, NvccPlan &Plan) {
  const auto *Arch = find(Words, "-arch");
  Plan.Architectures.push_back(Arch + 1 < Words.end() ? Arch[1] : "");
  auto HasFlag = [&](StringRef Part) {
    return any_of(Words, [&](StringRef Word) {
      return Word.starts_with("-") && Word.split('=').first.contains(Part);
    });
  };
  if (HasFlag("lto"))
    return inputError(
        "link-time optimisation (-dlto, -ltoir or code=lto_NN) is "
        "not supported, since it needs NVIDIA's own IR");
  if (HasFlag("optix"))
    return inputError(
        "-optix-ir is not supported, since that is NVIDIA's own IR");
  return success();
}

/// Whether a step is known to compile no device code from source.
bool isHarmless(ArrayRef<std::string> Words) {
  // The host compiler and the archiver may have any name. nvcc defines this
  // macro for the one, and gives these letters to the other.
  auto IsHostCompilers = [](StringRef Word) {
    return Word.starts_with("-D__CUDA_ARCH_LIST__") || Word == "-E";
  };
  return is_contained<StringRef>(
             {"cudafe++", "ptxas", "fatbinary", "nvlink", "rm"}, Words[0]) ||
         any_of(Words, IsHostCompilers) ||
         (Words.size() > 1 && Words[1] == "cr");
}

} // namespace

NvccPlan readNvccPlan(StringRef DryRun) {
  NvccPlan Plan;
  std::map<std::string, std::string> ArchitectureOfStub;
  std::string HostStub;
  SmallVector<StringRef> Lines;
  DryRun.split(Lines, '\n');
  erase_if(Lines, [](StringRef Line) { return !Line.starts_with("#$ "); });
  for (const StringRef &Whole : Lines) {
    StringRef Line = Whole.drop_front(3);
    std::vector<std::string> Words = splitWords(Line);
    auto [Name, Value] = Line.split('=');
    Status Step = success();
    // nvcc only repeats these from its environment, in quotes.
    if (Name == "NVCC_PREPEND_FLAGS" || Name == "NVCC_APPEND_FLAGS")
      continue;
    if (Line.contains('=') &&
        all_of(Name, [](char C) { return isAlnum(C) || C == '_'; })) {
      Plan.Variables[Name.str()] = Value;
      Plan.VariableLines += Whole.str() + "\n";
    } else if (Line.consume_front("-- Filter Dependencies --")) {
      if (Line.consume_front(" > "))
        Plan.DependencyFiles.push_back(Line.str());
    } else if (Words.empty()) {
      continue;
    } else if (Words[0] == "cicc" || Words[0] == "$CICC_PATH/cicc") {
      Step = readCiccStep(Words, Plan);
      ArchitectureOfStub[stubOf(Words).str()] = Plan.Architectures.back();
    } else if (Words[0] == "cudafe++") {
      HostStub = stubOf(Words);
    } else if (!isHarmless(Words) && &Whole != &Lines.back()) {
      // The last step links or runs what the others made.
      Step = inputError("nvcc would run '" + Words[0] +
                        "', a step that cuda2ir-nvcc does not know");
    }
    if (Plan.Supported)
      Plan.Supported = Step;
  }
  if (!HostStub.empty())
    Plan.HostArchitecture = ArchitectureOfStub[HostStub];
  return Plan;
}

std::vector<std::string>
NvccPlan::environmentFor(const std::string &Folder) const {
  std::map<std::string, std::string> Changed = Variables;
  // Older releases look for cicc on PATH.
  Changed["PATH"] = Folder + ":" + Changed["PATH"];
  Changed["CICC_PATH"] = Folder;
  std::vector<std::string> Settings;
  for (const auto &[Name, Value] : Changed)
    Settings.push_back(Name + "=" + Value);
  return Settings;
}

} // namespace cuda2ir
