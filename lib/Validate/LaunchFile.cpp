#include "Validate/LaunchFile.h"

#include "Validate/Values.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

// toml++ 3.3 asserts things that a bad file makes false, just before it would
// report that file, and under NDEBUG lets the compiler assume them.
#undef NDEBUG
#define TOML_ASSERT(Claim) static_assert(true)
#define TOML_EXCEPTIONS 0
#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace cuda2ir {

static constexpr int64_t LaunchFileVersion = 1;

static Failure errorAt(const toml::node &Node, const std::string &Message) {
  return inputError("line " + std::to_string(Node.source().begin.line) + ": " +
                    Message);
}

/// A value as the command line would spell it.
static Result<std::string> textOf(const toml::node &Node) {
  if (const auto *Text = Node.as_string(); Text && !Text->get().empty())
    return Text->get();
  if (const auto *Whole = Node.as_integer())
    return std::to_string(Whole->get());
  if (const auto *Real = Node.as_floating_point())
    return formatScalar(ScalarType::F64,
                        encodeFloat(ScalarType::F64, Real->get()));
  if (const auto *Flag = Node.as_boolean())
    return std::string(Flag->get() ? "true" : "false");
  return errorAt(Node, "expected a number, a boolean or a string");
}

static Result<std::string> sidesOf(const toml::node &Node) {
  if (!Node.is_array())
    return textOf(Node);
  std::string Text;
  for (const toml::node &Side : *Node.as_array()) {
    CUDA2IR_TRY_VALUE(Number, textOf(Side));
    Text += (Text.empty() ? "" : ",") + Number;
  }
  return Text;
}

/// TOML reads `size.x = 3` as a table within the table.
static Status readValues(const toml::node &Node, const std::string &Prefix,
                         const std::filesystem::path &Folder,
                         std::vector<std::string> &Into) {
  if (!Node.is_table())
    return errorAt(Node, "expected a table of names and values");
  for (const auto &[Key, Value] : *Node.as_table()) {
    std::string Name = Prefix + std::string(Key.str());
    if (Value.is_table()) {
      CUDA2IR_TRY(readValues(Value, Name + ".", Folder, Into));
      continue;
    }
    CUDA2IR_TRY_VALUE(Text, textOf(Value));
    if (Text.starts_with('@'))
      Text = "@" + (Folder / Text.substr(1)).string();
    Into.push_back(Name.append("=").append(Text));
  }
  return success();
}

static Result<LaunchEntry> readEntry(const toml::table &Table,
                                     const std::filesystem::path &Folder) {
  LaunchEntry Entry;
  Entry.Line = Table.source().begin.line;
  RunRequest &Run = Entry.Request;
  const std::map<std::string_view, std::string *> Settings = {
      {"kernel", &Entry.Kernel},
      {"grid", &Run.Grid},
      {"block", &Run.Block},
      {"shared-bytes", &Run.SharedBytes},
      {"seed", &Run.Seed},
      {"rtol", &Run.RelativeTolerance},
      {"atol", &Run.AbsoluteTolerance}};
  for (const auto &[Key, Value] : Table) {
    std::string_view Name = Key.str();
    if (Name == "args" || Name == "expect") {
      CUDA2IR_TRY(
          readValues(Value, "", Folder,
                     Name == "args" ? Run.Arguments : Run.Expectations));
      continue;
    }
    auto Setting = Settings.find(Name);
    if (Setting == Settings.end())
      return errorAt(Value, "a run has no key '" + std::string(Name) + "'");
    CUDA2IR_TRY_VALUE(Text, Name == "grid" || Name == "block" ? sidesOf(Value)
                                                              : textOf(Value));
    *Setting->second = Text;
  }
  if (Entry.Kernel.empty())
    return errorAt(Table, "this run has no 'kernel'");
  return Entry;
}

/// Where the string that begins at Start ends, as far as finding comments goes.
static size_t endOfString(std::string_view Text, size_t Start) {
  char Mark = Text[Start];
  std::string Close(3, Mark);
  if (!Text.substr(Start).starts_with(Close))
    Close.resize(1);
  size_t At = Start + Close.size();
  while (At < Text.size() && !Text.substr(At).starts_with(Close))
    At += 1 + (Mark == '"' && Text[At] == '\\');
  // A long string may end in quotes of its own.
  At = Close.size() == 1 ? At + 1 : Text.find_first_not_of(Mark, At);
  return std::min(At, Text.size());
}

/// toml++ refuses comments that are not UTF-8, overflows its stack on a key of
/// very many parts, and is undefined for some letters outside strings.
static Result<std::string> prepareForToml(std::string_view Text) {
  constexpr unsigned MostKeyParts = 32;
  std::string Plain;
  auto ErrorHere = [&](const char *Message) {
    return inputError("line " +
                      std::to_string(std::ranges::count(Plain, '\n') + 1) +
                      ": " + Message);
  };
  unsigned Parts = 1;
  for (size_t At = 0, End; At < Text.size(); At = End) {
    char C = Text[At];
    if (C == '#') {
      End = std::min(Text.find_first_of("\r\n", At), Text.size());
      continue;
    }
    if (C & 0x80)
      return ErrorHere("a letter or space that is not ASCII must be in quotes");
    End = C == '"' || C == '\'' ? endOfString(Text, At) : At + 1;
    Plain += Text.substr(At, End - At);
    Parts = C == '\n' || C == '=' || C == ',' ? 1 : Parts + (C == '.');
    if (Parts > MostKeyParts)
      return ErrorHere("a key is nested too deeply");
  }
  return Plain + '\n';
}

Result<std::vector<LaunchEntry>>
parseLaunchFile(std::string_view Text, const std::filesystem::path &Folder) {
  CUDA2IR_TRY_VALUE(Plain, prepareForToml(Text));
  toml::parse_result Parsed = toml::parse(Plain);
  if (!Parsed)
    return inputError("line " +
                      std::to_string(Parsed.error().source().begin.line) +
                      ": " + std::string(Parsed.error().description()));
  const toml::table &Root = Parsed.table();
  int64_t Version = Root["version"].value_exact<int64_t>().value_or(0);
  if (Version < 1)
    return inputError("it must begin with 'version = 1'");
  if (Version > LaunchFileVersion)
    return inputError("it has version " + std::to_string(Version) +
                      ", which needs a newer cuda2ir");
  for (const auto &[Key, Value] : Root)
    if (Key != "version" && Key != "runs" && Key != "run")
      return errorAt(Value, "unknown key '" + std::string(Key.str()) + "'");
  const toml::array *Runs = Root["run"].as_array();
  if (!Runs || !Runs->is_array_of_tables())
    return inputError("it has no [[run]]");
  if (Root.contains("runs") &&
      Root["runs"].value_exact<int64_t>() != int64_t(Runs->size()))
    return errorAt(*Root.get("runs"),
                   "'runs' is not the number of [[run]] tables, which is " +
                       std::to_string(Runs->size()));
  std::vector<LaunchEntry> Entries;
  for (const toml::node &Run : *Runs) {
    CUDA2IR_TRY_VALUE(Entry, readEntry(*Run.as_table(), Folder));
    Entries.push_back(std::move(Entry));
  }
  return Entries;
}

static std::string quote(std::string_view Text) {
  std::string Quoted = "\"";
  for (char Letter : Text) {
    if (Letter == '"' || Letter == '\\')
      Quoted += '\\';
    Quoted += Letter;
  }
  return Quoted + '"';
}

static std::string formatPair(std::string_view Name, std::string Value) {
  auto IsMadeOf = [](std::string_view Text, auto Allowed) {
    return std::ranges::all_of(Text, Allowed);
  };
  std::error_code Ignored;
  if (Value.starts_with('@'))
    Value = "@" + std::filesystem::absolute(Value.substr(1), Ignored).string();
  bool IsBare = IsMadeOf(Name, [](unsigned char C) {
    return std::isalnum(C) || C == '_' || C == '-';
  });
  bool IsNumber = Value.size() < 19 && (Value == "0" || Value[0] != '0') &&
                  IsMadeOf(Value, [](char C) { return C >= '0' && C <= '9'; });
  return (IsBare ? std::string(Name) : quote(Name)) + " = " +
         (IsNumber ? Value : quote(Value)) + "\n";
}

static std::string formatEntry(const KernelRun &Run, const std::string &Name) {
  std::string Settings, Expected, Variables, Parameters;
  for (const auto &[Option, Value] : Run.Options) {
    std::string_view Text = Value;
    size_t Equals = Text.find('=');
    // Variables may be left out, so they go first, where no cut takes only
    // them.
    bool IsVariable = std::ranges::any_of(Run.Buffers, [&](const auto &Buffer) {
      return !Buffer.Symbol.empty() && Buffer.Name == Text.substr(0, Equals);
    });
    std::string &Arguments = IsVariable ? Variables : Parameters;
    if (Option == "--arg" || Option == "--expect")
      (Option == "--arg" ? Arguments : Expected) +=
          formatPair(trimSpaces(Text.substr(0, Equals)),
                     std::string(trimSpaces(Text.substr(Equals + 1))));
    else if (Option != "--kernel")
      Settings += formatPair(Option.substr(2), Value);
  }
  std::string Arguments = Variables + Parameters;
  return "\n[[run]]\nkernel = " + quote(Name) + "\n" + Settings +
         (Expected.empty() ? "" : "[run.expect]\n") + Expected +
         (Arguments.empty() ? "" : "[run.args]\n") + Arguments;
}

std::string formatLaunchFile(const Bundle &Job) {
  std::string Text;
  std::set<std::string> Written; // Architectures repeat the same runs.
  for (const BundleModule &Unit : Job.Modules)
    for (const KernelRun &Run : Unit.Runs) {
      if (!Run.SkipReason.empty())
        continue;
      bool IsOverloaded = std::ranges::any_of(Unit.Runs, [&](const auto &R) {
        return R.Kernel == Run.Kernel && R.Symbol != Run.Symbol;
      });
      std::string Entry =
          formatEntry(Run, IsOverloaded ? Run.Symbol : Run.Kernel);
      if (Written.insert(Entry).second)
        Text += Entry;
    }
  // A truncated file could otherwise end in a shorter number that still parses.
  if (!Text.empty() && !Text.ends_with("\"\n")) {
    Text.insert(Text.rfind(' ') + 1, "\"");
    Text.insert(Text.size() - 1, "\"");
  }
  return "version = " + std::to_string(LaunchFileVersion) +
         "\nruns = " + std::to_string(Written.size()) +
         " # Optional; it shows a truncated file.\n" + Text;
}

} // namespace cuda2ir
