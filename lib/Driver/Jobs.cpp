#include "Driver/Jobs.h"

#include "Gpu/Runner.h"
#include "Options/ArchitectureFlags.h"
#include "Options/CompileDatabase.h"
#include "Support/InputFiles.h"
#include "Tune/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <filesystem>
#include <map>

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

Status expandArchitectures(CompileOptions &Options, const Toolkit &Kit,
                           Diagnostics &Notices) {
  std::vector<std::string> Names;
  if (Options.NativeArchitecture) {
    Result<GpuInfo> Gpu = queryGpu();
    Names.push_back(Gpu ? Gpu->Architecture
                        : defaultArchitecture(Kit.Cuda).name());
    if (!Gpu)
      Notices.push_back({Severity::Warning,
                         {},
                         "-arch=native finds no GPU, so " + Names.back() +
                             " is used: " + Gpu.failure().Message,
                         "-Wnative-architecture"});
  }
  std::string Known = knownArchitectures(Kit.Cuda);
  for (StringRef Name : split(Known, ' '))
    if (Options.AllArchitectures && isDigit(Name.back()) &&
        (!Options.OnlyMajorArchitectures || Name.back() == '0' ||
         Known.starts_with(Name)))
      Names.push_back(Name.str());
  for (const std::string &Name : Names) {
    CUDA2IR_TRY_VALUE(Arch, parseArchitecture(Name));
    if (!is_contained(Options.Architectures, Arch))
      Options.Architectures.push_back(Arch);
  }
  for (Architecture Arch : Options.Architectures) {
    CUDA2IR_TRY(choosePtxVersion(Options.PtxVersion, Arch, Kit.Cuda));
    for (Architecture Real : realArchitectures(Options, Arch))
      if (Real.Number < Arch.Number)
        return usageError("code for " + Real.name() +
                          " cannot be made from PTX for " + Arch.name());
  }
  return success();
}

/// The toolkit of the nvcc that the build uses, if it is on this machine.
void adoptToolkit(DatabaseEntry &Entry) {
  std::error_code Missing;
  fs::path Compiler = fs::canonical(Entry.Compiler, Missing);
  if (fs::path Root = Compiler.parent_path().parent_path();
      Entry.Options.ToolkitPath.empty() && Compiler.filename() == "nvcc" &&
      findToolkit(Root))
    Entry.Options.ToolkitPath = Root;
}

Result<std::vector<Job>> jobsOf(DatabaseEntry &Entry) {
  adoptToolkit(Entry);
  Result<std::vector<Job>> Jobs = makeJobs({Entry.File}, Entry.Options);
  if (!Jobs && Jobs.failure().Status == ExitStatus::Inconclusive)
    return Jobs;
  if (!Jobs || Entry.Problem) {
    Job Broken{Entry.File, Entry.Options};
    Broken.Problem =
        Entry.Problem ? *Entry.Problem : inputError(Jobs.failure().Message);
    return std::vector{Broken};
  }
  for (const std::string &Flag : Entry.Unknown)
    Jobs->front().Notices.push_back(
        {Severity::Warning,
         {Entry.File},
         "'" + Flag +
             "' in its compile command is unknown and was left out; it may "
             "change device code",
         "-Wunknown-flag"});
  return Jobs;
}

Result<std::vector<Job>> jobsFromDatabase(const JobSource &From,
                                          const CompileOptions &Options) {
  CUDA2IR_TRY_VALUE(Entries, readCompileDatabase(From.Database, Options));
  for (const DatabaseEntry &Entry : Entries)
    noteInput(Entry.File);
  std::error_code Ignored;
  auto Resolve = [&](const std::string &Path) {
    return fs::weakly_canonical(fs::absolute(Path, Ignored), Ignored) / "";
  };
  // Whether each file or folder that was asked for has an entry.
  std::map<fs::path, bool> Asked;
  for (const std::string &Input : From.Inputs)
    Asked[Resolve(Input)] = false;
  if (!Asked.empty())
    erase_if(Entries, [&](const DatabaseEntry &Entry) {
      bool Wanted = false;
      fs::path Above;
      for (const fs::path &Part : Resolve(Entry.File))
        if (auto Found = Asked.find((Above /= Part) / ""); Found != Asked.end())
          Wanted = Found->second = true;
      return !Wanted;
    });
  for (const std::string &Input : From.Inputs)
    if (!Asked[Resolve(Input)])
      return inputError("the database in '" + From.Database +
                        "' has no CUDA entry for '" + Input + "'");
  if (Entries.empty())
    return unavailable("the database in '" + From.Database +
                       "' has no CUDA entry");

  std::vector<Job> All;
  for (DatabaseEntry &Entry : Entries) {
    CUDA2IR_TRY_VALUE(Jobs, jobsOf(Entry));
    append_range(All, Jobs);
  }
  return All;
}

} // namespace

Result<std::vector<Job>> makeJobs(const std::vector<std::string> &Inputs,
                                  CompileOptions Options) {
  CUDA2IR_TRY_VALUE(Kit, findToolkit(Options.ToolkitPath));
  Diagnostics Notices;
  CUDA2IR_TRY(expandArchitectures(Options, Kit, Notices));
  if (!Options.CodeFlags.empty() && Options.LastArchFlag.empty())
    Options.IneffectiveFlags.push_back("'-code' has no effect without '-arch'");
  for (const std::string &Why : Options.IneffectiveFlags)
    if (!Options.NoWarnings)
      Notices.push_back({Severity::Note, {}, Why});
  for (const std::string &Plugin : Options.PassPlugins)
    noteInput(Plugin);
  std::vector<Job> Jobs;
  for (const std::string &Input : Inputs) {
    for (Architecture Arch : Options.Architectures)
      Jobs.push_back({Input, Options, Kit, Arch});
    if (Options.Architectures.empty())
      Jobs.push_back({Input, Options, Kit, std::nullopt});
  }
  if (!Jobs.empty())
    Jobs.front().Notices = std::move(Notices);
  return Jobs;
}

std::vector<Job> splitByRealArchitecture(const std::vector<Job> &Jobs) {
  std::vector<Job> Split;
  for (const Job &Work : Jobs) {
    Split.push_back(Work);
    if (!Work.Arch)
      continue;
    std::vector<Architecture> All = realArchitectures(Work.Options, *Work.Arch);
    for (auto [Index, Real] : enumerate(All)) {
      if (Index) {
        Split.push_back(Work);
        Split.back().Notices.clear();
      }
      if (Real != Work.Arch)
        Split.back().Real = Real;
    }
  }
  return Split;
}

Result<std::vector<Job>> selectJobs(const JobSource &From,
                                    const CompileOptions &Options) {
  unsigned Shard = 1, Shards = 1;
  if (auto [I, N] = StringRef(From.Shard).split('/');
      !From.Shard.empty() &&
      (I.getAsInteger(10, Shard) || N.getAsInteger(10, Shards) || Shard < 1 ||
       Shard > Shards))
    return usageError("--shard takes I/N, with I from 1 to N");
  if (From.Inputs.empty() && From.Database.empty())
    return usageError("no input: give a FILE or -p BUILD_DIR, or see --help");
  if (From.Link && !From.Database.empty())
    return usageError("--link-ir takes files, not -p");

  if (!From.Profile.empty()) {
    noteInput(From.Profile);
    CUDA2IR_TRY(readProfile(From.Profile));
  }
  for (const std::string &Input : From.Inputs)
    noteInput(Input == "-" ? "/dev/stdin" : Input);
  CUDA2IR_TRY_VALUE(All, !From.Database.empty()
                             ? jobsFromDatabase(From, Options)
                         : From.Link ? makeJobs({From.Inputs[0]}, Options)
                                     : makeJobs(From.Inputs, Options));
  std::vector<Job> Jobs;
  for (size_t I = Shard - 1; I < All.size(); I += Shards) {
    Jobs.push_back(std::move(All[I]));
    Jobs.back().Profile = From.Profile;
    if (From.Link)
      Jobs.back().Linked = From.Inputs;
  }
  return Jobs;
}

} // namespace cuda2ir
