// Only device code is translated, so host code that is too old for the toolkit
// need not stand in the way.
//
//   cudaThreadSynchronize();   ->   __cuda2ir_removed();
//
// As a repair, this leaves alone a file that defines such a name itself.

#include "Frontend/Dialect/Dialect.h"

#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cuda2ir {

static constexpr StringRef Functions[] = {
    "cudaConfigureCall",
    "cudaLaunch",
    "cudaSetupArgument",
    "cudaLaunchCooperativeKernelMultiDevice",
    "cudaProfilerInitialize",
    "cudaSetDoubleForDevice",
    "cudaSetDoubleForHost",
    "cudaThreadExit",
    "cudaThreadGetCacheConfig",
    "cudaThreadGetLimit",
    "cudaThreadSetCacheConfig",
    "cudaThreadSetLimit",
    "cudaThreadSynchronize",
    "cudaMemPrefetchAsync_v2",
    "cudaMemAdvise_v2",
    "cudaStreamGetCaptureInfo_v2",
    "cudaStreamGetCaptureInfo_v3",
    "cudaGetDeviceProperties_v2"};

/// Their names stayed, with other parameters.
static constexpr StringRef Changed[] = {"cudaMemAdvise",
                                        "cudaMemPrefetchAsync",
                                        "cudaGraphAddDependencies",
                                        "cudaGraphRemoveDependencies",
                                        "cudaGraphAddNode",
                                        "cudaGraphGetEdges",
                                        "cudaStreamUpdateCaptureDependencies"};

static constexpr StringRef Properties[] = {"clockRate",
                                           "computeMode",
                                           "cooperativeMultiDeviceLaunch",
                                           "deviceOverlap",
                                           "kernelExecTimeoutEnabled",
                                           "maxTexture1DLinear",
                                           "memoryClockRate",
                                           "singleToDoublePrecisionPerfRatio"};

std::optional<std::string> replaceRemovedApi(const clang::Diagnostic &Error,
                                             SourceLocation Spelled,
                                             SourceEdits &Edits) {
  const SourceManager &SM = Error.getSourceManager();
  StringRef Name =
      SM.getBufferData(SM.getFileID(Spelled))
          .substr(SM.getFileOffset(Spelled))
          .take_while([](char C) { return isAsciiIdentifierContinue(C); });
  unsigned Id = Error.getID();
  SmallString<128> Text;
  Error.FormatDiagnostic(Text);
  bool IsProperty = Id == diag::err_no_member &&
                    Text.ends_with("cudaDeviceProp'") &&
                    llvm::is_contained(Properties, Name);
  bool HasChanged = Id == diag::err_ovl_no_viable_function_in_call &&
                    llvm::is_contained(Changed, Name);
  bool IsGone =
      (Id == diag::err_undeclared_var_use || Id == diag::err_no_member) &&
      llvm::is_contained(Functions, Name);
  // Any other member will do, since no property is known before a run.
  if (!(IsProperty || HasChanged || IsGone) ||
      !Edits.insert(SM, Spelled, IsProperty ? "major" : "__cuda2ir_removed"))
    return std::nullopt;
  Edits.blank(SM, Spelled, Name.size());
  return "'" + Name.str() +
         (HasChanged ? "' takes other arguments in" : "' was removed from") +
         " this toolkit; that does not affect device code, but nvcc refuses "
         "the file";
}

} // namespace cuda2ir
