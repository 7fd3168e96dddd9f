#include "Backend/Ptxas.h"

#include "Support/DeferredStop.h"
#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cuda2ir {

/// The number before Label, as in `24 bytes spill stores`.
static std::optional<uint64_t> countBefore(StringRef Line, StringRef Label) {
  size_t At = Line.find(Label);
  uint64_t Count = 0;
  if (At == StringRef::npos ||
      Line.take_front(At).rsplit(' ').second.getAsInteger(10, Count))
    return std::nullopt;
  return Count;
}

/// The module's `__constant__` data. From sm_90 on, ptxas does not report it.
static uint64_t constantBytes(StringRef Cubin) {
  auto File = expectedToOptional(
      object::ObjectFile::createObjectFile(MemoryBufferRef(Cubin, "cubin")));
  if (File)
    for (object::SectionRef Section : (*File)->sections())
      if (expectedToOptional(Section.getName()) == ".nv.constant3")
        return Section.getSize();
  return 0;
}

/// Reads what `ptxas -v` says. The properties of a kernel's callees follow its
/// own, but in relocatable code each function stands alone, anywhere.
static std::map<std::string, KernelResources>
readResources(StringRef Log, StringRef Cubin, bool IsRelocatable) {
  std::map<std::string, KernelResources> All;
  uint64_t Constant = constantBytes(Cubin);
  StringRef Entry, Function;
  bool HasWholeStack = false;
  for (StringRef Line : split(Log, '\n')) {
    if (Line.contains("Compiling entry function")) {
      Entry = Line.split('\'').second.split('\'').first;
      HasWholeStack = false;
    }
    if (Line.contains("Function properties for"))
      Function = Line.rtrim().rsplit(' ').second;
    if (Entry.empty() || (IsRelocatable && Function != Entry))
      continue;
    KernelResources &Kernel = All[Entry.str()];
    Kernel.Constant = Constant;
    Kernel.Registers =
        countBefore(Line, " registers").value_or(Kernel.Registers);
    Kernel.Shared = countBefore(Line, " bytes smem").value_or(Kernel.Shared);
    Kernel.SpillStores += countBefore(Line, " bytes spill stores").value_or(0);
    Kernel.SpillLoads += countBefore(Line, " bytes spill loads").value_or(0);
    // Recursion leaves no whole figure; each frame then counts once.
    if (auto Whole = countBefore(Line, " bytes cumulative stack size")) {
      Kernel.Local = *Whole;
      HasWholeStack = true;
    } else if (!HasWholeStack) {
      Kernel.Local += countBefore(Line, " bytes stack frame").value_or(0);
    }
  }
  return All;
}

Result<Assembly> assemble(const std::string &Ptx, const CompileOptions &Options,
                          const Target &For) {
  if (For.Kit.Ptxas.empty())
    return unavailable("the toolkit in '" + For.Kit.Root +
                       "' has no ptxas; see 'cuda2ir doctor'");
  TimeTraceScope Timed("ptxas");
  DeferredStop UntilFolderIsGone;
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  CUDA2IR_TRY(writeFileAtomically(Folder.path() / "module.ptx", Ptx));
  // Relative names keep the folder's own name out of the cubin.
  std::vector<std::string> Command = {
      For.Kit.Ptxas, "-arch=" + For.gpu().name(), "-v", "module.ptx", "-o",
      "module.cubin"};
  if (Options.Relocatable)
    Command.push_back(Options.ExtensibleProgram ? "-ewp" : "--compile-only");
  if (!Options.Math.contracts())
    Command.push_back("--fmad=false");
  if (Options.DeviceDebug && Options.optLevel() == 0)
    Command.insert(Command.end(),
                   {"-g", "--dont-merge-basicblocks", "--return-at-end"});
  else if (Options.DeviceDebug || Options.LineInfo)
    Command.push_back("--generate-line-info");
  append_range(Command, Options.PtxasFlags);

  CUDA2IR_TRY_VALUE(Ran, runProcess(Command, Folder.path()));
  if (Ran.ExitCode != 0) {
    std::string Complaints;
    for (StringRef Line : split(StringRef(Ran.Text).trim(), '\n'))
      if (Line.starts_with("ptxas") && !Line.starts_with("ptxas info"))
        Complaints += "\n" + Line.str();
    return inputError("ptxas refuses the PTX:" +
                      (Complaints.empty() ? " " + Ran.Text : Complaints));
  }
  CUDA2IR_TRY_VALUE(Cubin, readFile(Folder.path() / "module.cubin"));
  auto Resources = readResources(Ran.Text, Cubin, Options.Relocatable);
  return Assembly{std::move(Cubin), std::move(Resources), std::move(Ran.Text)};
}

void reportPtxasMessages(const Assembly &Assembled,
                         const CompileOptions &Options, Diagnostics &Messages) {
  std::string Report;
  for (StringRef Line : split(StringRef(Assembled.Log).rtrim(), '\n')) {
    // `ptxas warning : ...`, or `ptxas FILE, line N; warning : ...`
    auto [Head, Text] = Line.split(": ");
    if (!Head.rtrim().ends_with(" warning"))
      Report += "\n" + Line.str();
    else if (!Options.NoWarnings && !is_contained(Options.Disabled, "ptxas"))
      Messages.push_back(
          {Options.WarningsAsErrors ? Severity::Error : Severity::Warning,
           {},
           "ptxas: " + Text.str(),
           "-Wptxas"});
  }
  if (Options.ShowPtxasMessages)
    Messages.push_back({Severity::Note, {}, "ptxas reports:" + Report});
}

} // namespace cuda2ir
