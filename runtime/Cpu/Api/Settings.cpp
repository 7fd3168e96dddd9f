#include "Cpu/Api/Settings.h"

#include "Report/Rules.h"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

namespace cuda2ir::cpu {

template <class T>
static Status parseNumber(const std::string &Name, const std::string &Text,
                          T Most, T &To) {
  const char *End = Text.data() + Text.size();
  if (std::from_chars(Text.data(), End, To).ptr != End ||
      !(To > 0 && To <= Most))
    return usageError(Name + " takes a number above 0 and up to " +
                      std::to_string(int(Most)) + ", not '" + Text + "'");
  return success();
}

static Status disable(Settings &Chosen, const std::string &Names) {
  std::istringstream List(Names);
  for (std::string Name; std::getline(List, Name, ',');) {
    if (!findRule(Name))
      return usageError("there is no rule '" + Name + "'");
    Chosen.Disabled.insert(Name);
  }
  return success();
}

static Status setValue(Settings &Chosen, const std::string &Name,
                       const std::string &Value) {
  if (Name == "--disable")
    return disable(Chosen, Value);
  if (Name == "--timeout")
    return parseNumber(Name, Value, 1e6, Chosen.Seconds);
  if (Name == "--multiprocessors")
    return parseNumber(Name, Value, 1024, Chosen.Multiprocessors);
  if (Name == "-o") {
    Chosen.Output = Value;
    return success();
  }
  constexpr std::string_view Formats[] = {"text", "json", "sarif", "junit"};
  auto *Found = std::ranges::find(Formats, Value);
  if (Found == std::end(Formats))
    return usageError("--format takes text, json, sarif or junit, not '" +
                      Value + "'");
  Chosen.Format = Settings::FormatType(Found - Formats);
  return success();
}

Result<Settings> parseSettings(const std::string &Words) {
  constexpr std::string_view WithValue[] = {"--disable", "--format", "-o",
                                            "--timeout", "--multiprocessors"};
  Settings Chosen;
  std::istringstream Input(Words);
  for (std::string Word; Input >> std::quoted(Word);) {
    std::string Name = Word.substr(0, Word.find('=')), Value;
    if (Word == "--no-checks") {
      Chosen.Checks = false;
    } else if (Word == "-Werror") {
      Chosen.WarningsAreErrors = true;
    } else if (Word.starts_with("-Wno-")) {
      CUDA2IR_TRY(disable(Chosen, Word.substr(5)));
    } else if (std::ranges::count(WithValue, Name)) {
      if (Name == Word)
        Input >> std::quoted(Value);
      else
        Value = Word.substr(Name.size() + 1);
      if (Value.empty())
        return usageError(Name + " needs a value");
      CUDA2IR_TRY(setValue(Chosen, Name, Value));
    } else {
      return usageError("unknown option '" + Word + "'");
    }
  }
  if (Chosen.Format != Settings::Text && Chosen.Output.empty())
    return usageError("--format needs a file, from -o");
  return Chosen;
}

} // namespace cuda2ir::cpu
