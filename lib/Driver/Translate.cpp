#include "Driver/Translate.h"

#include "Backend/Backend.h"
#include "Backend/Export/Export.h"
#include "Backend/UndefinedValues.h"
#include "Driver/ApplyProfile.h"
#include "Driver/FatalErrors.h"
#include "Driver/UnlinkableCode.h"
#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Kernel/Metadata.h"
#include "Support/Files.h"
#include "Support/InputFiles.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

Origin originOf(const ParsedUnit &Unit) {
  return Unit.IsCuda ? Origin::Cuda : Origin::Ir;
}

Result<Source> readInput(const std::string &Path,
                         const CompileOptions &Options) {
  CUDA2IR_TRY_VALUE(
      Bytes, Path == "-" ? readStandardInput()
                         : readFile(fs::path(Options.WorkingDirectory) / Path));
  std::string Name = Path == "-" ? "<stdin>" : Path;
  StringRef Text = Bytes;
  if (!Name.ends_with(".bc") &&
      (Text.starts_with("\xff\xfe") || Text.starts_with("\xfe\xff") ||
       Text.take_front(2).count('\0') == 1))
    return inputError("'" + Name + "' is in UTF-16; save it as UTF-8");
  Text.consume_front("\xef\xbb\xbf");
  return Source{Name, Text.str()};
}

bool isIr(const Source &Input) {
  StringRef Path = Input.Path, Text = Input.Text;
  if (Path.ends_with(".ll") || Path.ends_with(".bc"))
    return true;
  Text = Text.ltrim();
  return Path == "<stdin>" &&
         any_of(ArrayRef<StringRef>{"BC\xc0\xde", "; ", "source_filename",
                                    "target ", "define ", "declare "},
                [&](StringRef Start) { return Text.starts_with(Start); });
}

Diagnostic describeUnresolved(const GlobalValue &Symbol,
                              const SourcePosition &Use) {
  std::string Name = "'" + demangle(Symbol.getName()) + "'";
  const auto *F = dyn_cast<Function>(&Symbol);
  return {Severity::Error, Use,
          !F || F->hasFnAttribute(UserExternalAttribute)
              ? "device code uses " + Name +
                    ", which this file does not define for the device; if "
                    "another file does, use -rdc=true"
              : Name + " is not supported in device code for this architecture",
          "", readSourceLine(Use)};
}

/// With -rdc another file may define a symbol, and so may whoever takes the IR
/// of a library or of a file that has no kernels.
void reportUnresolved(const ParsedUnit &Unit, const CompileOptions &Options,
                      Diagnostics &Messages) {
  if (Options.Relocatable || Options.Library || none_of(*Unit.Module, isKernel))
    return;
  for (const GlobalValue *Symbol : unresolvedSymbols(*Unit.Module)) {
    if (!Options.LinkLibdevice && Symbol->getName().starts_with("__nv_"))
      continue;
    // What the user's own passes declare has no use in the source.
    auto Use = Unit.ExternalUses.find(Symbol->getName().str());
    if (Use != Unit.ExternalUses.end())
      Messages.push_back(describeUnresolved(*Symbol, Use->second));
    else if (Options.PassPlugins.empty() && Options.Passes.empty())
      Messages.push_back(
          describeUnresolved(*Symbol, {Unit.Module->getSourceFileName()}));
  }
}

/// nvcc's name for it, as in `-Werror KIND`.
StringRef kindOfWarning(const Diagnostic &Message) {
  StringRef Name = Message.Rule;
  Name.consume_front("-W");
  return Name == "reorder-ctor" ? "reorder" : Name;
}

/// A note, and no warning: such a file must pass under -Werror.
void reportNoKernels(const ParsedUnit &Unit, const std::string &Path,
                     Diagnostics &Messages) {
  if (Unit.KernelTemplates.empty())
    Messages.push_back({Severity::Note, {Path}, "this file has no kernels"});
  for (const auto &[Name, At] : Unit.KernelTemplates)
    Messages.push_back({Severity::Note, At,
                        "this file has no kernels, as nothing instantiates '" +
                            Name + "'; name an instance with --instantiate '" +
                            Name + "<...>'",
                        "", readSourceLine(At)});
}

} // namespace

void applyWarningFlags(Diagnostics &Messages, const CompileOptions &Options) {
  erase_if(Messages, [&](const Diagnostic &Message) {
    StringRef Name = Message.Rule;
    bool IsWarning = Message.Level == Severity::Warning;
    bool IsClangs = Name.consume_front("-W");
    return (IsWarning && Options.NoWarnings) ||
           ((IsWarning || !IsClangs) && is_contained(Options.Disabled, Name));
  });
  for (Diagnostic &Message : Messages)
    if (Message.Level == Severity::Warning &&
        (Options.WarningsAsErrors ||
         is_contained(Options.Errors, kindOfWarning(Message))))
      Message.Level = Severity::Error;
}

Translation::Translation(const Job &Work)
    : Options(Work.Options), For{Work.Kit},
      Context(std::make_unique<LLVMContext>()) {
  For.Real = Work.Real;
}
Translation::Translation(Translation &&) = default;
Translation::~Translation() = default;

/// With --link-ir, the first input decides the architecture for all.
Result<ParsedUnit> Translation::load(const std::string &Path, const Job &Work,
                                     const CompileOptions &With,
                                     Diagnostics &Messages) {
  TimeTraceScope Timed("Load", Path);
  CUDA2IR_TRY_VALUE(Input, readInput(Path, With));
  ParsedUnit Unit;
  std::optional<Architecture> Recorded;
  if (isIr(Input)) {
    noteInput(fs::path(With.WorkingDirectory) / Path);
    CUDA2IR_TRY(checkIrIsSafeToRead(Input.Path, Input.Text));
    CUDA2IR_TRY_VALUE(Read,
                      readModule(Input.Path, Input.Text, *Context, Messages));
    Unit.Module = std::move(Read);
    Unit.Module->setModuleIdentifier(With.shownPath(Input.Path));
    Recorded = recordedArchitecture(*Unit.Module);
  }
  if (!For.Ptx) {
    For.Arch = Work.Arch.value_or(
        Recorded.value_or(defaultArchitecture(For.Kit.Cuda)));
    CUDA2IR_TRY_VALUE(
        Ptx, choosePtxVersion(With.PtxVersion, For.Arch, For.Kit.Cuda));
    For.Ptx = Ptx;
  } else if (!Work.Arch && Recorded.value_or(For.Arch) != For.Arch) {
    return inputError("'" + Path + "' is for " + Recorded->name() + " and '" +
                      Work.Input + "' for " + For.Arch.name() +
                      "; choose with -arch");
  }
  if (!Unit.Module) {
    if (!For.Host)
      For.Host = askHostCompiler(With, For.Kit, Messages);
    CUDA2IR_TRY_VALUE(Parsed, parseCuda(Input, With, For, *Context, Messages));
    Unit = std::move(Parsed);
    if (Work.Linked.empty() && !With.NoWarnings && !With.Library &&
        none_of(*Unit.Module, isKernel))
      reportNoKernels(Unit, Input.Path, Messages);
  }
  if (Path != "-")
    Dependencies.push_back(Path);
  append_range(Dependencies, Unit.Headers);
  return Unit;
}

/// Each part is lowered alone, and the whole is optimised together.
Result<ParsedUnit> Translation::loadLinked(const Job &Work,
                                           Diagnostics &Messages) {
  CompileOptions ForPart = Options;
  ForPart.Relocatable = true;
  ParsedUnit Whole;
  for (const std::string &Path : Work.Linked) {
    CUDA2IR_TRY_VALUE(Part, load(Path, Work, ForPart, Messages));
    CUDA2IR_TRY(
        preparePart(*Part.Module, originOf(Part), ForPart, For, Messages));
    Whole.ExternalUses.merge(Part.ExternalUses);
    if (Whole.Module)
      CUDA2IR_TRY(linkModule(*Whole.Module, std::move(Part.Module), Messages));
    else
      Whole.Module = std::move(Part.Module);
  }
  return Whole;
}

Status Translation::build(const Job &Work, Diagnostics &Messages) {
  append_range(Messages, Work.Notices);
  if (Work.Problem)
    return *Work.Problem;
  bool Links = !Work.Linked.empty();
  CUDA2IR_TRY_VALUE(Unit, Links ? loadLinked(Work, Messages)
                                : load(Work.Input, Work, Options, Messages));
  TimeTraceScope Timed("Finish module");
  CUDA2IR_TRY(
      prepareModule(*Unit.Module, originOf(Unit), Options, For, Messages));
  if (ForTuning)
    Unoptimized = CloneModule(*Unit.Module);
  CUDA2IR_TRY_VALUE(Variants, variantsFor(*Unit.Module, Work, For, Messages));
  if (!Work.Profile.empty())
    Dependencies.push_back(Options.WorkingDirectory.empty()
                               ? Work.Profile
                               : fs::absolute(Work.Profile).string());
  CUDA2IR_TRY(optimizeModule(*Unit.Module, originOf(Unit), Options, For,
                             Messages, Variants));
  if (Unit.IsCuda || Links)
    reportUnresolved(Unit, Options, Messages);
  IsCuda = Unit.IsCuda;
  Module = std::move(Unit.Module);
  Kernels = readSignatures(*Module);
  return success();
}

Result<Translation> Translation::create(const Job &Work, Diagnostics &Messages,
                                        bool ForTuning) {
  Translation Made(Work);
  Made.ForTuning = ForTuning;
  Status Built = Made.build(Work, Messages);
  applyWarningFlags(Messages, Work.Options);
  // Line tables slow the optimiser, so build them only if a warning needs one.
  auto IsUndefinedValue = [](const Diagnostic &Message) {
    return Message.Rule == UndefinedValueRule;
  };
  auto LacksLine = [&](const Diagnostic &Message) {
    return IsUndefinedValue(Message) && !Message.Position.Line;
  };
  if (any_of(Messages, LacksLine) && !Work.Options.LineInfo) {
    Translation WithLines(Work);
    WithLines.Options.LineInfo = true;
    Diagnostics Again;
    if (WithLines.build(Work, Again)) {
      applyWarningFlags(Again, Work.Options);
      erase_if(Messages, IsUndefinedValue);
      copy_if(Again, std::back_inserter(Messages), IsUndefinedValue);
    }
  }
  CUDA2IR_TRY(Built);
  if (hasErrors(Messages))
    return diagnosedError();
  return Made;
}

Result<std::string> Translation::emit(OutputKind Kind, Diagnostics &Messages) {
  TimeTraceScope Timed("Emit");
  if (!Options.For.isOwn())
    return exportModule(*Module, Kind, Options, For, Messages);
  if (IsCuda && Kernels.empty() && !Options.Relocatable && !Options.Library &&
      !Options.KeepDeviceFunctions && Options.LinkLibdevice &&
      (Kind == OutputKind::Ptx || Kind == OutputKind::Cubin))
    removeUnlinkableCode(*Module, Options, Messages);
  return emitModule(*Module, Kind, Options, For, Messages);
}

Result<std::string>
Translation::emitVariant(const KernelVariant &Kernel) const {
  std::unique_ptr<llvm::Module> Copy = CloneModule(*Unoptimized);
  Diagnostics Messages;
  CUDA2IR_TRY(optimizeModule(*Copy, IsCuda ? Origin::Cuda : Origin::Ir, Options,
                             For, Messages, Kernel, /*OnlyVariants=*/true));
  return emitModule(*Copy, OutputKind::Ptx, Options, For, Messages);
}

} // namespace cuda2ir
