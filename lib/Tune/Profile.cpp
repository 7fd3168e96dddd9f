#include "Tune/Profile.h"

#include "Support/Files.h"
#include "Target/Limits.h"
#include "Validate/Toml.h"

#include <algorithm>
#include <charconv>

namespace cuda2ir {

static constexpr int64_t ProfileVersion = 1;
static constexpr uint64_t MaxProfileBytes = 16 << 20;
/// Each case is a copy of the kernel.
static constexpr size_t MostCases = 16;

using Shape = std::array<uint64_t, 3>;

//===-- Reading -----------------------------------------------------------===//

static Failure wrong(const toml::node &Node, std::string_view Key,
                     const std::string &Wanted) {
  return errorAt(Node, "'" + std::string(Key) + "' must be " + Wanted);
}

template <class T>
static Status read(const toml::node &Node, std::string_view Key, T &Into,
                   const char *Wanted) {
  std::optional<T> Value = Node.value_exact<T>();
  if (!Value)
    return wrong(Node, Key, Wanted);
  Into = *Value;
  return success();
}

template <class T>
static Status readCount(const toml::node &Node, std::string_view Key, T &Into,
                        int64_t Least, int64_t Most, const char *Else = "") {
  int64_t Value = Node.value_exact<int64_t>().value_or(0);
  if (Value < Least || Value > Most)
    return wrong(Node, Key,
                 "a number from " + std::to_string(Least) + " to " +
                     std::to_string(Most) + Else);
  Into = Value;
  return success();
}

static Status readShape(const toml::node &Node, std::string_view Key,
                        const Shape &Longest, std::optional<Shape> &Into) {
  const toml::array *Sides = Node.as_array();
  if (!Sides || Sides->size() != 3)
    return wrong(Node, Key, "a list of three numbers");
  Into.emplace();
  for (unsigned I = 0; I < 3; ++I)
    CUDA2IR_TRY(readCount((*Sides)[I], Key, (*Into)[I], 1, Longest[I]));
  return success();
}

static Result<LaunchCase> readCase(const toml::table &Table) {
  LaunchCase Case;
  for (const auto &[Name, Value] : Table) {
    std::string_view Key = Name.str();
    if (Key == "block") {
      CUDA2IR_TRY(readShape(Value, Key, Limits::BlockSides, Case.Block));
    } else if (Key == "grid") {
      CUDA2IR_TRY(readShape(Value, Key, Limits::GridSides, Case.Grid));
    } else if (Key == "arguments") {
      if (!Value.is_table())
        return wrong(Value, Key, "a table of names and numbers");
      for (const auto &[Argument, Number] : *Value.as_table()) {
        ArgumentValue &Into = Case.Arguments[std::string(Argument.str())];
        if (const auto *Whole = Number.as_integer())
          Into = Whole->get();
        else if (const auto *Real = Number.as_floating_point())
          Into = Real->get();
        else
          return wrong(Number, Argument.str(), "a number");
      }
    } else if (Key == "aligned") {
      if (!Value.is_array())
        return wrong(Value, Key, "a list of names");
      for (const toml::node &Element : *Value.as_array()) {
        std::string Pointer;
        CUDA2IR_TRY(read(Element, Key, Pointer, "a list of names"));
        Case.Aligned.insert(Pointer);
      }
    } else {
      return errorAt(Value, "a case has no key '" + std::string(Key) + "'");
    }
  }
  return Case;
}

static Status readSetting(const toml::node &Value, std::string_view Key,
                          Variant &How) {
  const std::map<std::string_view, bool *> Switches = {
      {"inline-all", &How.InlineAll},
      {"loop-passes", &How.LoopPasses},
      {"spill-to-shared", &How.SpillToShared}};
  if (auto Switch = Switches.find(Key); Switch != Switches.end())
    return read(Value, Key, *Switch->second, "true or false");
  if (Key == "registers")
    return readCount(Value, Key, How.Registers, 16, 255);
  if (Key == "unroll") {
    How.Unroll = Variant::FullUnroll;
    return Value.value_exact<std::string>() == "full"
               ? success()
               : readCount(Value, Key, How.Unroll, 1, 64, ", or \"full\"");
  }
  if (Key != "case")
    return errorAt(Value, "a kernel has no key '" + std::string(Key) + "'");
  if (!Value.is_array_of_tables() || Value.as_array()->size() > MostCases)
    return wrong(Value, Key,
                 "at most " + std::to_string(MostCases) +
                     " [[kernel.case]] tables");
  for (const toml::node &Table : *Value.as_array()) {
    CUDA2IR_TRY_VALUE(Case, readCase(*Table.as_table()));
    How.Cases.push_back(std::move(Case));
  }
  return success();
}

static Result<ProfileEntry> readEntry(const toml::table &Table) {
  ProfileEntry Entry;
  Entry.Line = Table.source().begin.line;
  const std::map<std::string_view, std::string *> Texts = {
      {"name", &Entry.Name},
      {"symbol", &Entry.Symbol},
      {"code", &Entry.Code},
      {"architecture", &Entry.Architecture},
      {"gpu", &Entry.Gpu}};
  for (const auto &[Key, Value] : Table) {
    auto Text = Texts.find(Key.str());
    CUDA2IR_TRY(Text == Texts.end()
                    ? readSetting(Value, Key.str(), Entry.How)
                    : read(Value, Key.str(), *Text->second, "a string"));
  }
  for (const auto &[Key, Text] : Texts)
    if (Text->empty())
      return errorAt(Table, "this kernel has no '" + std::string(Key) + "'");
  return Entry;
}

Result<Profile> parseProfile(std::string_view Text) {
  CUDA2IR_TRY_VALUE(Root, parseToml(Text, ProfileVersion));
  Profile Entries;
  for (const auto &[Key, Value] : Root) {
    if (Key == "version")
      continue;
    if (Key != "kernel")
      return errorAt(Value, "unknown key '" + std::string(Key.str()) + "'");
    if (!Value.is_array_of_tables())
      return wrong(Value, Key.str(), "[[kernel]] tables");
    for (const toml::node &Table : *Value.as_array()) {
      CUDA2IR_TRY_VALUE(Entry, readEntry(*Table.as_table()));
      for (const ProfileEntry &Other : Entries)
        if (Other.Symbol == Entry.Symbol && Other.Code == Entry.Code &&
            Other.Architecture == Entry.Architecture)
          return errorAt(Table, "line " + std::to_string(Other.Line) +
                                    " has this kernel already");
      Entries.push_back(std::move(Entry));
    }
  }
  return Entries;
}

Result<Profile> readProfile(const std::filesystem::path &Path) {
  CUDA2IR_TRY_VALUE(Text, readText(Path, MaxProfileBytes));
  Result<Profile> Entries = parseProfile(Text);
  if (!Entries)
    return inputError("cannot use the profile '" + Path.string() +
                      "': " + Entries.failure().Message);
  return Entries;
}

//===-- Writing -----------------------------------------------------------===//

static std::string joined(const auto &Items, auto Format) {
  std::string Text;
  for (const auto &Item : Items)
    Text += (Text.empty() ? "" : ", ") + Format(Item);
  return Text;
}

static std::string formatValue(const ArgumentValue &Value) {
  if (const auto *Whole = std::get_if<int64_t>(&Value))
    return std::to_string(*Whole);
  char Digits[32];
  std::string Text(
      Digits,
      std::to_chars(Digits, std::end(Digits), std::get<double>(Value)).ptr);
  return Text.find_first_of(".en") == Text.npos ? Text + ".0" : Text;
}

static std::string formatCase(const LaunchCase &Case) {
  std::string Text = "[[kernel.case]]\n";
  auto Number = [](uint64_t Side) { return std::to_string(Side); };
  auto Pair = [](const auto &Argument) {
    bool IsBare = std::ranges::all_of(Argument.first, [](unsigned char C) {
      return std::isalnum(C) || C == '_';
    });
    return (IsBare ? Argument.first : quoteForToml(Argument.first)) + " = " +
           formatValue(Argument.second);
  };
  if (Case.Block)
    Text += "block = [" + joined(*Case.Block, Number) + "]\n";
  if (Case.Grid)
    Text += "grid = [" + joined(*Case.Grid, Number) + "]\n";
  if (!Case.Arguments.empty())
    Text += "arguments = { " + joined(Case.Arguments, Pair) + " }\n";
  if (!Case.Aligned.empty())
    Text += "aligned = [" + joined(Case.Aligned, quoteForToml) + "]\n";
  return Text;
}

std::string formatProfile(Profile Entries) {
  std::ranges::sort(Entries, {}, [](const ProfileEntry &Entry) {
    return std::tie(Entry.Symbol, Entry.Architecture, Entry.Code);
  });
  std::string Text = "# From `cuda2ir tune --program`, for `--profile`.\n"
                     "version = " +
                     std::to_string(ProfileVersion) + "\n";
  for (const ProfileEntry &Entry : Entries) {
    const Variant &How = Entry.How;
    Text += "\n[[kernel]]\nname = " + quoteForToml(Entry.Name) +
            "\nsymbol = " + quoteForToml(Entry.Symbol) +
            "\ncode = " + quoteForToml(Entry.Code) +
            "\narchitecture = " + quoteForToml(Entry.Architecture) +
            "\ngpu = " + quoteForToml(Entry.Gpu) + "\n";
    if (How.Unroll == Variant::FullUnroll)
      Text += "unroll = \"full\"\n";
    else if (How.Unroll)
      Text += "unroll = " + std::to_string(How.Unroll) + "\n";
    if (How.InlineAll)
      Text += "inline-all = true\n";
    if (!How.LoopPasses)
      Text += "loop-passes = false\n";
    if (How.Registers)
      Text += "registers = " + std::to_string(How.Registers) + "\n";
    if (How.SpillToShared)
      Text += "spill-to-shared = true\n";
    for (const LaunchCase &Case : How.Cases)
      Text += formatCase(Case);
  }
  return Text;
}

} // namespace cuda2ir
