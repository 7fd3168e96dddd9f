#include "Manual.h"

#include "Driver/Flags.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>
#include <set>

using namespace llvm;

namespace cuda2ir {
namespace {

using Names = std::vector<std::string>;

Names splitAt(StringRef Text, char Separator) {
  Names Parts;
  for (StringRef Part : split(Text, Separator))
    if (!Part.empty())
      Parts.push_back(Part.str());
  return Parts;
}

Names namesOf(const CLI::Option &Option) {
  Names All;
  for (const std::string &Name : Option.get_snames())
    All.push_back("-" + Name);
  for (const std::string &Name : Option.get_lnames())
    All.push_back("--" + Name);
  return All;
}

/// CLI11 tells the members of a set only in the type's name: `TEXT:{a,b}`.
Names choicesOf(const CLI::Option &Option) {
  std::string Type = Option.get_type_name();
  return splitAt(StringRef(Type).split(":{").second.split('}').first, ',');
}

std::string roff(StringRef Text) {
  std::string Escaped =
      Text.starts_with(".") || Text.starts_with("'") ? "\\&" : "";
  for (char C : Text)
    Escaped += C == '\\' ? "\\e" : C == '-' ? "\\-" : std::string(1, C);
  return Escaped;
}

std::string boldList(const Names &All) {
  std::string List;
  for (const std::string &Name : All)
    List += (List.empty() ? "\\fB" : ", \\fB") + roff(Name) + "\\fR";
  return List;
}

std::string describeOptions(const CLI::App &Command) {
  std::string Text;
  for (const CLI::Option *Option : Command.get_options()) {
    if (Option->get_group().empty() || Option == Command.get_help_ptr())
      continue;
    std::string Label = boldList(namesOf(*Option));
    std::string Value = join(choicesOf(*Option), " | ");
    if (Value.empty() && Label.empty())
      Value = Option->get_single_name();
    else if (Value.empty() && Option->get_items_expected_max() > 0)
      Value = StringRef(Option->get_type_name()).split(':').first.str();
    if (!Value.empty())
      Label += (Label.empty() ? "\\fI" : " \\fI") + roff(Value) + "\\fR";
    Text += ".TP\n" + Label + "\n" + roff(Option->get_description()) + "\n";
  }
  return Text;
}

constexpr const char *Closing = R"(.SH ENVIRONMENT
.TP
.BR CUDA_PATH ", " CUDA_HOME
The CUDA Toolkit, unless \fB\-\-cuda\-path\fR names it.
.TP
.BR PATH ", " VIRTUAL_ENV ", " CONDA_PREFIX
Where a toolkit is looked for otherwise, before the usual places.
.TP
.BR NVCC_PREPEND_FLAGS ", " NVCC_APPEND_FLAGS ", " NVCC_CCBIN
As for nvcc: flags before and after those of the command, and the host compiler.
.TP
.BR CUDA2IR_CACHE_DIR ", " CUDA2IR_CACHE_SIZE
The folder of the header cache, and the limit on its size.
.TP
.B CUDA2IR_GPU_LOCK
A file by which several commands with \fB\-\-program\fR take turns on a GPU.
.SH EXIT STATUS
.TP
0
Success, with warnings too unless \fB\-Werror\fR is given
.TP
1
An error in the input, an error finding, a mismatch or a fault
.TP
2
Wrong usage
.TP
3
Nothing could be concluded: no toolkit, no GPU, or no conclusive verdict
.TP
70
A bug in cuda2ir
.SH SEE ALSO
.BR cuda2ir\-nvcc (1),
.BR cuda2ir\-run (1),
and the manual in \fIshare/doc/cuda2ir\fR of the installation.
)";

constexpr const char *NvccIntroduction = R"(.SH SYNOPSIS
\fBcuda2ir\-nvcc\fR [\fInvcc\fR] [\fIOPTIONS\fR] \fINVCC_ARGUMENTS\fR...
.SH DESCRIPTION
Use it as the CUDA compiler of a build, or as a launcher in front of nvcc. The
host side stays with nvcc and the host compiler, and symbols are nvcc's.
It writes no object if a kernel or variable that the host registers is missing
from the device code, or if the two disagree on a kernel's arguments.
.SH OPTIONS
These may stand anywhere on the line. Every other argument is nvcc's, so
\fB\-O\fR is the host's level.
)";

constexpr const char *NvccClosing = R"(.SH ENVIRONMENT
.TP
.B CUDA2IR_FLAGS
Options and nvcc's flags, for a build whose commands cannot be changed.
.TP
.BR CUDA_PATH ", " CUDA_HOME
The CUDA Toolkit, unless the first argument is an nvcc.
.TP
.BR CUDA2IR_CACHE_DIR ", " CUDA2IR_CACHE_SIZE
The folder of the header cache, and the limit on its size.
.SH EXIT STATUS
That of nvcc. A failure before nvcc runs has the status that
.BR cuda2ir (1)
would give.
.SH EXAMPLES
.nf
cmake \-B build \-DCMAKE_CUDA_COMPILER_LAUNCHER=cuda2ir\-nvcc
make NVCC=cuda2ir\-nvcc
PYTORCH_NVCC=\(aqcuda2ir\-nvcc nvcc\(aq pip install .
.fi
.SH SEE ALSO
.BR cuda2ir (1),
and \fIdocs/drop\-in.md\fR in \fIshare/doc/cuda2ir\fR of the installation.
)";

std::string opening(StringRef Program, StringRef Summary) {
  return ".TH " + roff(Program.upper()) +
         " 1 \"\" \"cuda2ir " CUDA2IR_VERSION "\"\n.nh\n.ad l\n.SH NAME\n" +
         roff(Program) + " \\- " + roff(Summary) + "\n";
}

/// The values of the option or flag Name, or nothing if it takes none.
std::optional<Names> valuesOf(const CLI::App &Command, StringRef Name) {
  for (const CLI::Option *Option : Command.get_options())
    if (is_contained(namesOf(*Option), Name) &&
        Option->get_items_expected_min() > 0)
      return choicesOf(*Option);
  for (const FlagDescription &Flag : describeFlags())
    if (Flag.TakesValue && is_contained(Flag.Names, Name))
      return is_contained(Flag.Names, "-arch")
                 ? splitAt(architectureChoices(), ' ')
                 : Names();
  return std::nullopt;
}

Names candidates(const CLI::App &Tool, std::span<const std::string> Before,
                 StringRef Word) {
  const CLI::App *Command = &Tool;
  for (const CLI::App *Sub : Tool.get_subcommands({}))
    if (is_contained(Before, Sub->get_name()))
      Command = Sub;
  if (!Before.empty())
    if (std::optional<Names> Values = valuesOf(*Command, Before.back()))
      return *Values;

  Names All;
  if (Word.starts_with("-") && Word.contains('=')) {
    StringRef Name = Word.split('=').first;
    for (const std::string &Value : valuesOf(*Command, Name).value_or(Names()))
      All.push_back(Name.str() + "=" + Value);
  } else if (Word.starts_with("-")) {
    for (const CLI::Option *Option : Command->get_options())
      if (!Option->get_group().empty())
        append_range(All, namesOf(*Option));
    for (const FlagDescription &Flag : describeFlags())
      if (Flag.HasEffect)
        append_range(All, Flag.Names);
  } else if (Before.empty()) {
    for (const CLI::App *Sub : Tool.get_subcommands({}))
      All.push_back(Sub->get_name());
  } else {
    for (const CLI::Option *Option : Command->get_options())
      if (Option->get_positional())
        append_range(All, choicesOf(*Option));
  }
  return All;
}

} // namespace

std::string manPage(const CLI::App &Tool) {
  std::string Page =
      opening("cuda2ir", Tool.get_description()) +
      ".SH SYNOPSIS\n\\fBcuda2ir\\fR [\\fISUBCOMMAND\\fR] [\\fIOPTIONS\\fR] "
      "[\\fICOMPILER FLAGS\\fR] [\\fIFILE\\fR...]\n"
      ".SH OPTIONS\nWithout a subcommand, cuda2ir translates. "
      "\\fB\\-h\\fR or \\fB\\-\\-help\\fR lists the options of any command.\n" +
      describeOptions(Tool) + ".SH SUBCOMMANDS\n";
  for (const CLI::App *Sub : Tool.get_subcommands({}))
    Page += ".SS cuda2ir " + Sub->get_name() + "\n" +
            roff(Sub->get_description()) + "\n" + describeOptions(*Sub);
  Page += ".SH COMPILER FLAGS\nThese may stand anywhere on the line, and mean "
          "what they mean to nvcc or Clang. Flags that steer only the host "
          "side or the linker are ignored, and any after \\fB\\-\\-\\fR go to "
          "Clang.\n";
  for (const FlagDescription &Flag : describeFlags())
    if (Flag.HasEffect)
      Page += ".HP\n" + boldList(Flag.Names) +
              (!Flag.TakesValue  ? "\n"
               : !Flag.TakesList ? " \\fIVALUE\\fR\n"
                                 : " \\fIVALUE\\fR,...\n");
  return Page + Closing;
}

std::string nvccManPage(const char *Summary,
                        std::span<const OptionHelp> Options) {
  std::string Page = opening("cuda2ir-nvcc", Summary) + NvccIntroduction;
  for (const auto &[Name, Value, Description] : Options)
    Page += ".TP\n" + boldList({Name}) +
            (*Value ? "=\\fI" + roff(Value) + "\\fR\n" : "\n") +
            roff(Description) + "\n";
  return Page + NvccClosing;
}

std::string completions(const CLI::App &Tool,
                        std::span<const std::string> Words) {
  if (Words.empty())
    return "";
  Names All = candidates(Tool, Words.first(Words.size() - 1), Words.back());
  std::string Lines;
  for (const std::string &Name : std::set<std::string>(All.begin(), All.end()))
    if (Name.starts_with(Words.back()))
      Lines += Name + "\n";
  return Lines;
}

} // namespace cuda2ir
