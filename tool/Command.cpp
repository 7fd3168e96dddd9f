#include "Command.h"

#include "Driver/Flags.h"
#include "Manual.h"
#include "Report/Rules.h"
#include "Support/Files.h"

#include "llvm/ADT/StringRef.h"

#include <CLI/CLI.hpp>
#include <unistd.h>

namespace cuda2ir {
namespace {

struct Subcommand {
  const char *Name;
  const char *Summary;
  Action (*Define)(CLI::App &, Session &);
};

constexpr Subcommand Subcommands[] = {
    {"inspect", "Shows kernels, their resources and costly lines",
     defineInspect},
    {"check", "Translates, assembles and checks each launch", defineCheck},
    {"validate", "Runs kernels and compares them with nvcc's", defineValidate},
    {"tune", "Finds the fastest block size, or variants of kernels",
     defineTune},
    {"cache", "Shows or clears the header cache", defineCache},
    {"doctor", "Shows what was found, and how to get the rest", defineDoctor},
};

constexpr const char *FlagsHelp =
    "Compiler flags are nvcc's, anywhere on the line: -o FILE, -arch=sm_90, "
    "-gencode, -I, -D,\n-std=c++20, -O0 to -O3, -G, -lineinfo, -rdc=true, "
    "--use_fast_math and the rest. Clang's\nusual ones work too, such as "
    "--cuda-path=DIR, and any other after '--'.";

/// Not CLI11's footer, whose lines some versions of it would run together.
std::string endOfHelp(const Subcommand &Chosen) {
  std::string List = "Subcommands, each with its own --help:\n";
  for (const Subcommand &Sub : Subcommands) {
    std::string Name = Sub.Name;
    List += "  " + Name.append(12 - Name.size(), ' ') + Sub.Summary + "\n";
  }
  return (*Chosen.Name ? "" : List + "\n") + FlagsHelp + "\n";
}

/// A subcommand is the first word that is no compiler flag.
Subcommand chooseSubcommand(std::vector<std::string> &Words, CLI::App &App) {
  for (const Subcommand &Sub : Subcommands)
    if (!Words.empty() && Words[0] == Sub.Name) {
      Words.erase(Words.begin());
      App.name(std::string("cuda2ir ") + Sub.Name);
      return Sub;
    }
  App.name("cuda2ir");
  return {"", "Translates CUDA to LLVM IR, PTX or a cubin", defineTranslate};
}

/// `--man-page` and `--complete WORD...` read every subcommand's options.
ExitStatus describeTool(std::span<const std::string> Given, Session &S) {
  CLI::App App;
  std::vector<std::string> None;
  Subcommand Translate = chooseSubcommand(None, App);
  App.description(Translate.Summary);
  App.set_version_flag("--version,-V", "");
  Translate.Define(App, S);
  for (const Subcommand &Sub : Subcommands)
    Sub.Define(*App.add_subcommand(Sub.Name, Sub.Summary), S);
  S.Out << (Given[0] == "--man-page" ? manPage(App)
                                     : completions(App, Given.subspan(1)));
  return ExitStatus::Success;
}

/// nvcc's environment variables apply only to a command that compiles with its
/// own flags. With -p, they are applied to each entry of the database instead.
FlagContext contextOf(const std::vector<std::string> &Given) {
  auto Excludes = [](const std::string &Word) {
    return Word == "-p" || Word == "-h" || Word == "--help" || Word == "-V" ||
           Word == "--version";
  };
  return std::ranges::any_of(Given, Excludes) ||
                 (!Given.empty() && Given[0] == "cache")
             ? FlagContext::WordsAlone
             : FlagContext::Cuda2irCommand;
}

Result<ExitStatus> dispatch(Session &S) {
  const std::vector<std::string> &Given = S.Words;
  if (!Given.empty() && (Given[0] == "--man-page" || Given[0] == "--complete"))
    return describeTool(Given, S);
  CUDA2IR_TRY_VALUE(Words, takeFlags(Given, S.Options, contextOf(Given)));
  CLI::App App;
  Subcommand Chosen = chooseSubcommand(Words, App);
  App.description(Chosen.Summary);
  App.set_version_flag("--version,-V", "cuda2ir " CUDA2IR_VERSION);
  Action Run = Chosen.Define(App, S);
  try {
    std::reverse(Words.begin(), Words.end());
    App.parse(Words);
  } catch (const CLI::CallForHelp &) {
    S.Out << llvm::StringRef(App.help()).rtrim().str() << "\n\n"
          << endOfHelp(Chosen);
    return ExitStatus::Success;
  } catch (const CLI::Success &Answered) {
    return ExitStatus(App.exit(Answered, S.Out, S.Errors));
  } catch (const CLI::ExtrasError &) {
    std::string Extra = App.remaining().front();
    return usageError(
        (Extra.starts_with('-') ? "unknown flag '" : "unexpected argument '") +
        Extra + "'; see '" + App.get_name() + " --help'");
  } catch (const CLI::ParseError &Wrong) {
    return usageError(std::string(Wrong.what()) + "; see '" + App.get_name() +
                      " --help'");
  }
  return Run();
}

} // namespace

void Session::print(const Diagnostics &Messages) const {
  for (const Diagnostic &Message : Messages)
    Errors << formatDiagnostic(Message);
}

void Session::showProgress(size_t Index, size_t Count,
                           const std::string &What) const {
  if (!What.empty())
    blameCrashesOn(What);
  if (LogsProgress) {
    if (!What.empty())
      Errors << "cuda2ir: [" << Index + 1 << '/' << Count << "] " << What
             << std::endl;
    return;
  }
  if (Count < 2 || !::isatty(STDERR_FILENO))
    return;
  Errors << "\r\x1b[K";
  if (!What.empty())
    Errors << '[' << Index + 1 << '/' << Count << "] "
           << std::filesystem::path(What).filename().string();
  Errors.flush();
}

Status Session::writeReport(const std::string &Text) const {
  if (reportsToFile())
    return writeFileAtomically(Options.Output, Text);
  Out << Text;
  return success();
}

ExitStatus Session::fail(const Failure &Why) const {
  if (!Why.Diagnosed)
    Errors << (Why.Status == ExitStatus::Bug ? "cuda2ir: internal error: "
                                             : "cuda2ir: error: ")
           << Why.Message << '\n';
  return Why.Status;
}

void addProfileOption(CLI::App &App, std::string &Path) {
  App.add_option("--profile", Path,
                 "Compile kernels as `cuda2ir tune --program` chose")
      ->type_name("FILE");
}

void addInputOptions(CLI::App &App, JobSource &From, const std::string &What) {
  App.add_option("FILE", From.Inputs,
                 What + "; with -p, the files or folders to take from it")
      ->type_name("");
  App.add_option("-p", From.Database,
                 "Take files and flags from the compile_commands.json there")
      ->type_name("BUILD_DIR");
  App.add_option("--shard", From.Shard,
                 "Do the I-th of N equal parts, counting from 1")
      ->type_name("I/N");
  addProfileOption(App, From.Profile);
}

void addCompileOptions(CLI::App &App, Session &S) {
  CompileOptions &Options = S.Options;
  App.add_option("--kernel", Options.Kernels,
                 "Only this kernel: a name, with or without template "
                 "arguments, or a symbol")
      ->type_name("NAME")
      ->allow_extra_args(false);
  App.add_option("--instantiate", Options.Instantiations,
                 "Instantiate a template, as in 'k<float, 256>'")
      ->type_name("NAME<ARGS>")
      ->allow_extra_args(false);
  App.add_flag("--specialize", Options.Specialize,
               "Fold blockDim into each kernel whose launches agree");
  App.add_option("--ptx-version", Options.PtxVersion,
                 "The PTX version; by default the toolkit's own")
      ->type_name("X.Y");
  App.add_option("--passes", Options.Passes,
                 "Run this pipeline, written as for opt")
      ->type_name("PIPELINE");
  App.add_option("--load-pass-plugin", Options.PassPlugins,
                 "Load passes from a plug-in, as opt does")
      ->type_name("FILE")
      ->allow_extra_args(false);
  App.add_option_function<std::string>(
         "--dialect",
         [&](const std::string &Name) {
           Options.Language = Name == "clang" ? Dialect::Clang : Dialect::Nvcc;
         },
         "With clang, what only nvcc accepts is an error")
      ->check(CLI::IsMember({"nvcc", "clang"}));
  App.add_flag_callback(
      "--no-cache", [&] { Options.UseCache = false; },
      "Neither read nor write precompiled headers");
}

void addBaselineOptions(CLI::App &App, std::string &Known, std::string &New) {
  App.add_option("--baseline", Known,
                 "Report only what is new or worse since this baseline")
      ->type_name("FILE");
  App.add_option("--write-baseline", New,
                 "Accept all that is found, and record it there")
      ->type_name("FILE");
}

void addDisableOption(CLI::App &App, Session &S) {
  std::vector<std::string> Rules;
  for (const RuleInfo &Info : allRules())
    Rules.push_back(Info.Name);
  App.add_option_function<std::vector<std::string>>(
         "--disable",
         [&](const std::vector<std::string> &Names) {
           S.Options.Disabled.insert(S.Options.Disabled.end(), Names.begin(),
                                     Names.end());
         },
         "Turn a rule off, as -Wno-RULE does")
      ->check(CLI::IsMember(Rules))
      ->delimiter(',')
      ->allow_extra_args(false);
}

void addFormatOption(CLI::App &App, Session &S,
                     const std::vector<std::string> &Formats) {
  App.add_option("--format", S.Format, "The form of the report")
      ->check(CLI::IsMember(Formats));
}

ExitStatus runTool(std::vector<std::string> Words, std::ostream &Out,
                   std::ostream &Errors) {
  Session S{Out, Errors};
  S.Words = std::move(Words);
  Result<ExitStatus> Ended = dispatch(S);
  if (!Out.flush())
    return S.fail(inputError("cannot write to standard output"));
  return Ended ? *Ended : S.fail(Ended.failure());
}

} // namespace cuda2ir
