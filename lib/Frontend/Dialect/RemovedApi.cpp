// Only device code is translated, so host code that is too old for the toolkit
// need not stand in the way.
//
//   cudaThreadSynchronize();   ->   __cuda2ir_removed();
//
// As a repair, this leaves alone a file that defines such a name itself.

#include "Frontend/Dialect/Dialect.h"
#include "Frontend/Dialect/Repairs.h"

#include "clang/Sema/Sema.h"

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

/// Functions that still exist, but with other parameters.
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

std::optional<std::string> replaceRemovedApi(const RepairSite &Error) {
  StringRef Name = Error.Tokens.name(Error.At);
  const NamedDecl *Class = Error.declaration(1);
  // Device code would read the stand-in's value.
  bool IsProperty = Error.is({diag::err_no_member}) && Class &&
                    Class->getDeclName().getAsString() == "cudaDeviceProp" &&
                    llvm::is_contained(Properties, Name) &&
                    Error.isInHostFunction();
  bool HasChanged = Error.is({diag::err_ovl_no_viable_function_in_call}) &&
                    llvm::is_contained(Changed, Name);
  bool IsGone = Error.is({diag::err_undeclared_var_use, diag::err_no_member}) &&
                llvm::is_contained(Functions, Name);
  if (const FunctionDecl *F = Error.S.getCurFunctionDecl(/*AllowLambda=*/true);
      F && declaredSpace(*F).isDeviceOnly())
    return std::nullopt;
  // Any member can stand in for a property, since host code is never run.
  if (!(IsProperty || HasChanged || IsGone) ||
      !Error.Tokens.replace({Error.At, Error.At},
                            IsProperty ? "major" : "__cuda2ir_removed"))
    return std::nullopt;
  return "'" + Name.str() +
         (HasChanged ? "' takes other arguments in" : "' was removed from") +
         " this toolkit; that does not affect device code, but nvcc refuses "
         "the file";
}

} // namespace cuda2ir
