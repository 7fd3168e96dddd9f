// How LLVM's errors, warnings and remarks become diagnostics of ours.

#include "Backend/Steps.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cuda2ir {
namespace {

struct Forwarder : DiagnosticHandler {
  Diagnostics &Messages;
  RemarkOptions Remarks;
  Forwarder(Diagnostics &Messages, RemarkOptions Remarks)
      : Messages(Messages), Remarks(std::move(Remarks)) {}

  static bool matches(StringRef Pattern, StringRef Pass) {
    return !Pattern.empty() && Regex(Pattern).match(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return matches(Remarks.Passed, Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return matches(Remarks.Missed, Pass);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return matches(Remarks.Analysis, Pass);
  }
  bool isAnyRemarkEnabled() const override { return Remarks.any(); }

  /// The file's path as the user wrote it, if that leads to it from this
  /// folder.
  static std::string pathOf(const DiagnosticLocation &Where) {
    std::string Absolute = Where.getAbsolutePath();
    return sys::fs::equivalent(Where.getRelativePath(), Absolute)
               ? Where.getRelativePath().str()
               : Absolute;
  }

  void forward(const DiagnosticInfoOptimizationBase &Remark) {
    SourcePosition At;
    if (DiagnosticLocation Where = Remark.getLocation(); Where.isValid())
      At = {pathOf(Where), Where.getLine(), Where.getColumn()};
    const char *Flag = Remark.isPassed()   ? "-Rpass="
                       : Remark.isMissed() ? "-Rpass-missed="
                                           : "-Rpass-analysis=";
    Messages.push_back({Severity::Remark, At, Remark.getMsg(),
                        Flag + Remark.getPassName().str(), readSourceLine(At)});
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
        Remark && Remarks.any() && Info.getSeverity() == DS_Remark &&
        Remark->isEnabled())
      forward(*Remark);
    // nvcc is silent about a `#pragma unroll` that it cannot follow.
    if (Info.getSeverity() > DS_Warning ||
        isa<DiagnosticInfoIROptimization>(Info))
      return true;
    Diagnostic Message;
    Message.Level =
        Info.getSeverity() == DS_Error ? Severity::Error : Severity::Warning;
    raw_string_ostream Text(Message.Message);
    DiagnosticPrinterRawOStream Printer(Text);
    Info.print(Printer);
    Message.Message = StringRef(Message.Message).trim().str();
    Messages.push_back(std::move(Message));
    return true;
  }
};

} // namespace

MessageScope::MessageScope(LLVMContext &Context, Diagnostics &Messages,
                           const RemarkOptions &Remarks)
    : Context(Context) {
  Context.setDiagnosticHandler(std::make_unique<Forwarder>(Messages, Remarks));
}

MessageScope::~MessageScope() {
  Context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
}

} // namespace cuda2ir
