#include "Host/Stub.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace cuda2ir {
namespace {

constexpr char SavesHandle[] = "__nv_save_fatbinhandle_for_managed_rt";

/// The length of the token that Text starts with: a word, a quoted literal or
/// one character.
size_t tokenLength(StringRef Text) {
  if (Text[0] != '"' && Text[0] != '\'')
    return std::max<size_t>(Text.take_while([](char C) {
                                  return isAlnum(C) || C == '_' || C == '$';
                                })
                                .size(),
                            1);
  size_t End = 1;
  while (End < Text.size() && Text[End] != Text[0])
    End += Text[End] == '\\' ? 2 : 1;
  return std::min(End + 1, Text.size());
}

struct MacroCall {
  StringRef Text, Name;
  SmallVector<StringRef> Arguments;
};

/// Reads `NAME(A, B)` at the start of Text, as the preprocessor would.
MacroCall readCall(StringRef Text) {
  MacroCall Call;
  Call.Name = Text.take_until([](char C) { return C == '('; });
  size_t At = Call.Name.size() + 1, Start = At;
  for (int Depth = 1; Depth && At < Text.size();
       At += tokenLength(Text.substr(At))) {
    Depth += (Text[At] == '(') - (Text[At] == ')');
    if (!Depth || (Depth == 1 && Text[At] == ','))
      Call.Arguments.push_back(
          Text.slice(std::exchange(Start, At + 1), At).trim());
  }
  Call.Text = Text.take_front(At);
  return Call;
}

bool readNumber(StringRef Text, uint64_t &Number) {
  return !Text.rtrim("UL").getAsInteger(10, Number);
}

/// A launch and a registration name their kernel by the same C++ expression,
/// apart from spaces and casts around it.
std::string kernelKey(StringRef Expression) {
  std::string Key = join(split(Expression, ' '), "");
  StringRef Inner = Key;
  if (Inner.consume_front("((char*)"))
    Inner.consume_back(")");
  return Inner.str();
}

class StubReader {
public:
  explicit StubReader(Stub &Read) : Read(Read) {}

  /// Returns whether the call was understood.
  bool take(const MacroCall &Call) {
    ArrayRef<StringRef> Arguments = Call.Arguments;
    if (Call.Name == SavesHandle && Arguments.size() == 1) {
      Read.FirstRegistration = Call.Text;
      Read.Handle = Arguments[0];
      return true;
    }
    if (Call.Name.starts_with("__cudaSetupArg") && Arguments.size() == 2) {
      Pending.push_back({0, Call.Text, Arguments[0]});
      return readNumber(Arguments[1], Pending.back().Offset);
    }
    if (Call.Name == "__cudaLaunch" && !Arguments.empty()) {
      Launches[kernelKey(Arguments[0])] = std::exchange(Pending, {});
      return true;
    }
    if (Call.Name == "__cudaRegisterEntry" && Arguments.size() == 4) {
      auto Launch = Launches.find(kernelKey(Arguments[1]));
      if (Launch != Launches.end())
        Read.Kernels.push_back({Arguments[2], Launch->second});
      return Launch != Launches.end();
    }
    bool IsManaged = Call.Name == "__cudaRegisterManagedVariable";
    if ((IsManaged || Call.Name == "__cudaRegisterVariable") &&
        Arguments.size() == 6) {
      MacroCall Names = readCall(Arguments[1]);
      Read.Variables.push_back(
          {.Symbol = Names.Arguments.empty() ? "" : Names.Arguments[0],
           .IsConstant = Arguments[4] != "0",
           .IsManaged = IsManaged,
           .IsExternal = Arguments[2] != "0"});
      return !Names.Arguments.empty() &&
             readNumber(Arguments[3], Read.Variables.back().Size);
    }
    return Call.Name == "__cudaRegisterBinary" ||
           Call.Name == "__cudaLaunchPrologue";
  }

private:
  Stub &Read;
  std::vector<StubArgument> Pending;
  StringMap<std::vector<StubArgument>> Launches;
};

} // namespace

Result<Stub> readStub(StringRef Text) {
  Stub Read{Text};
  StubReader Reader(Read);
  while (!Text.empty()) {
    size_t Length = tokenLength(Text);
    if (Text.starts_with("__cudaRegister") || Text.starts_with(SavesHandle) ||
        Text.starts_with("__cudaLaunch") ||
        Text.starts_with("__cudaSetupArg")) {
      MacroCall Call = readCall(Text);
      if (!Reader.take(Call))
        return inputError("nvcc's host code has '" +
                          Call.Text.take_front(200).str() +
                          "', which cuda2ir-nvcc does not know");
      Length = Call.Text.size();
    }
    Text = Text.drop_front(Length);
  }
  return Read;
}

} // namespace cuda2ir
