#include "Target/Architecture.h"

#include <algorithm>
#include <charconv>

namespace cuda2ir {
namespace {

constexpr Version Current = ~0u;

struct KnownArchitecture {
  Architecture Arch;
  Version FirstPtx;
  Version LastCuda;
};

constexpr KnownArchitecture Known[] = {
    {{50}, 40, 129},           {{52}, 41, 129},      {{53}, 42, 129},
    {{60}, 50, 129},           {{61}, 50, 129},      {{62}, 50, 129},
    {{70}, 60, 129},           {{72}, 61, 129},      {{75}, 63, Current},
    {{80}, 70, Current},       {{86}, 71, Current},  {{87}, 74, Current},
    {{88}, 90, Current},       {{89}, 78, Current},  {{90}, 78, Current},
    {{90, 'a'}, 80, Current},  {{100}, 86, Current}, {{100, 'a'}, 86, Current},
    {{100, 'f'}, 88, Current}, {{101}, 86, 129},     {{101, 'a'}, 86, 129},
    {{101, 'f'}, 88, 129},     {{103}, 88, Current}, {{103, 'a'}, 88, Current},
    {{103, 'f'}, 88, Current}, {{110}, 90, Current}, {{110, 'a'}, 90, Current},
    {{110, 'f'}, 90, Current}, {{120}, 87, Current}, {{120, 'a'}, 87, Current},
    {{120, 'f'}, 88, Current}, {{121}, 88, Current}, {{121, 'a'}, 88, Current},
    {{121, 'f'}, 88, Current},
};

constexpr Version PtxVersions[] = {63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77,
                                   78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90};

/// The newest PTX that both LLVM and this release of CUDA know.
Version newestPtx(Version Cuda) {
  if (Cuda >= 130)
    return 90;
  if (Cuda >= 128)
    return Cuda - 41;
  return std::min(Cuda - 40, 85u);
}

bool isAvailable(const KnownArchitecture &Entry, Version Cuda) {
  return Entry.FirstPtx <= newestPtx(Cuda) && Cuda <= Entry.LastCuda;
}

const KnownArchitecture *lookUp(Architecture Arch) {
  const auto *Found = std::ranges::find(Known, Arch, &KnownArchitecture::Arch);
  return Found == std::end(Known) ? nullptr : Found;
}

} // namespace

std::string versionName(Version V) {
  return std::to_string(V / 10) + "." + std::to_string(V % 10);
}

std::string Architecture::name() const {
  return "sm_" + std::to_string(Number) + std::string(Suffix != 0, Suffix);
}

Result<Architecture> parseArchitecture(std::string_view Name) {
  const char *Digits = Name.data(), *End = Digits + Name.size();
  for (std::string_view Prefix : {"sm_", "compute_", "lto_"})
    if (Name.starts_with(Prefix))
      Digits += Prefix.size();
  Architecture Arch;
  auto [Suffix, Error] = std::from_chars(Digits, End, Arch.Number);
  std::string_view Rest(Suffix, End);
  if (Error != std::errc() || !(Rest.empty() || Rest == "a" || Rest == "f"))
    return usageError("unknown architecture '" + std::string(Name) +
                      "'; write it as in -arch=sm_90");
  Arch.Suffix = Rest.empty() ? 0 : Rest[0];
  return Arch;
}

std::string knownArchitectures(Version Cuda) {
  std::string Names;
  for (const KnownArchitecture &Entry : Known)
    if (isAvailable(Entry, Cuda))
      Names += (Names.empty() ? "" : " ") + Entry.Arch.name();
  return Names;
}

Status checkArchitecture(Architecture Arch, Version Cuda) {
  const KnownArchitecture *Entry = lookUp(Arch);
  if (Entry && isAvailable(*Entry, Cuda))
    return success();
  return usageError("unknown architecture '" + Arch.name() + "'; with CUDA " +
                    versionName(Cuda) + " there are " +
                    knownArchitectures(Cuda));
}

Architecture defaultArchitecture(Version Cuda) {
  return {Cuda >= 130 ? 75u : 52u};
}

Result<Version> choosePtxVersion(std::string_view Requested, Architecture Arch,
                                 Version Cuda) {
  CUDA2IR_TRY(checkArchitecture(Arch, Cuda));
  if (Requested.empty())
    return newestPtx(Cuda);
  const Version *Found = std::ranges::find_if(PtxVersions, [&](Version V) {
    return Requested == versionName(V) || Requested == std::to_string(V);
  });
  if (Found == std::end(PtxVersions))
    return usageError("unknown PTX version '" + std::string(Requested) +
                      "'; they run from " + versionName(PtxVersions[0]) +
                      " to " + versionName(std::end(PtxVersions)[-1]));
  if (Version First = lookUp(Arch)->FirstPtx; *Found < First)
    return usageError(Arch.name() + " needs PTX " + versionName(First) +
                      " or later, not " + versionName(*Found));
  return *Found;
}

} // namespace cuda2ir
