#include "Driver/Installation.h"

#include "Frontend/Cache/Store.h"
#include "Frontend/Frontend.h"
#include "Frontend/HostCompiler.h"
#include "Gpu/Runner.h"

#include "llvm/Config/llvm-config.h"

namespace cuda2ir {

static std::string hostCompilerVersion(const CompileOptions &Options,
                                       const Toolkit &Kit) {
  constexpr std::string_view Name = "__VERSION__=\"";
  Diagnostics Ignored;
  if (auto Host = askHostCompiler(Options, Kit, Ignored))
    for (const std::string &Macro : Host->Macros)
      if (Macro.starts_with(Name))
        return Macro.substr(Name.size(), Macro.size() - Name.size() - 1);
  return "";
}

std::vector<Component> findComponents(const CompileOptions &Options) {
  Result<Toolkit> Search =
      findToolkit(Options.ToolkitPath, /*WithAdvice=*/false);
  Toolkit Kit = Search ? *Search : Toolkit();
  HostHeaders Host = findHostHeaders(Options);
  Result<GpuInfo> Gpu = queryGpu();
  auto FromToolkit = [](const std::string &Use, const std::string &Package) {
    return Use + "; it comes with the CUDA Toolkit (conda-forge: " + Package +
           ")";
  };
  auto WhyNot = [](const auto &Found) {
    return Found ? "" : Found.failure().Message + "; ";
  };
  return {
      {"LLVM", true, LLVM_VERSION_STRING},
      {"Clang headers", true, Host.ClangResources,
       "install Debian's libclang-common-22-dev or conda-forge's clang"},
      {"C++ library", true, Host.CxxLibrary,
       "install g++, or name a GCC with -ccbin"},
      {"CUDA Toolkit", true,
       Search ? Kit.Root + " (CUDA " + versionName(Kit.Cuda) + ")" : "",
       WhyNot(Search) +
           "install CUDA 12 or 13 (conda-forge: cuda-nvcc; pip: "
           "nvidia-cuda-nvcc nvidia-cuda-runtime nvidia-cuda-cccl), "
           "then activate its environment, put its nvcc on "
           "PATH or set CUDA_PATH"},
      {"libdevice", true, Kit.Libdevice,
       FromToolkit("device math needs it", "cuda-nvvm")},
      {"CCCL", false, Kit.Cccl,
       FromToolkit("CUB, Thrust and libcu++ are in it", "cuda-cccl")},
      {"ptxas", false, Kit.Ptxas, FromToolkit("cubins need it", "cuda-nvcc")},
      {"nvcc", false, Kit.Nvcc,
       FromToolkit("validate compares with it", "cuda-nvcc")},
      {"host compiler", false, hostCompilerVersion(Options, Kit),
       "device code sees its macros; install g++, or name one with -ccbin"},
      {"architectures", false, Search ? knownArchitectures(Kit.Cuda) : "",
       "they depend on the toolkit"},
      {"GPU", false, Gpu ? Gpu->Name + " (" + Gpu->Architecture + ")" : "",
       WhyNot(Gpu) + "'validate --bundle' makes a job for another machine"},
      {"header cache", false, cacheFolder(),
       "translation is slower without it; set CUDA2IR_CACHE_DIR"},
  };
}

Result<CacheUsage> measureCache(bool Clear) {
  if (cacheFolder().empty())
    return unavailable("there is no cache; set CUDA2IR_CACHE_DIR to have one");
  if (Clear)
    CUDA2IR_TRY(clearCache());
  CacheSummary Now = summarizeCache();
  return CacheUsage{Now.Folder, Now.Entries, Now.Bytes, Now.Limit};
}

unsigned cacheUses() { return cacheOpenings(); }

} // namespace cuda2ir
