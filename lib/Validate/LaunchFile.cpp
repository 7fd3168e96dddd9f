#include "Validate/LaunchFile.h"

#include "Validate/Toml.h"
#include "Validate/Values.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace cuda2ir {

/// Where FILE begins in `@FILE` or `texture(...)@FILE`, and otherwise 0.
static size_t fileNameStart(std::string_view Value) {
  return Value.find('@') + 1;
}

static constexpr int64_t LaunchFileVersion = 1;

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
    if (size_t At = fileNameStart(Text))
      Text = Text.substr(0, At) + (Folder / Text.substr(At)).string();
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

Result<std::vector<LaunchEntry>>
parseLaunchFile(std::string_view Text, const std::filesystem::path &Folder) {
  CUDA2IR_TRY_VALUE(Root, parseToml(Text, LaunchFileVersion));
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

static std::string formatPair(std::string_view Name, std::string Value) {
  auto IsMadeOf = [](std::string_view Text, auto Allowed) {
    return std::ranges::all_of(Text, Allowed);
  };
  std::error_code Ignored;
  if (size_t At = fileNameStart(Value))
    Value = Value.substr(0, At) +
            std::filesystem::absolute(Value.substr(At), Ignored).string();
  bool IsBare = IsMadeOf(Name, [](unsigned char C) {
    return std::isalnum(C) || C == '_' || C == '-';
  });
  bool IsNumber = Value.size() < 19 && (Value == "0" || Value[0] != '0') &&
                  IsMadeOf(Value, [](char C) { return C >= '0' && C <= '9'; });
  return (IsBare ? std::string(Name) : quoteForToml(Name)) + " = " +
         (IsNumber ? Value : quoteForToml(Value)) + "\n";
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
  return "\n[[run]]\nkernel = " + quoteForToml(Name) + "\n" + Settings +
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
