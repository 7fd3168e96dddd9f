// uninitialized-read: a value from shared or local memory that was never set is
// used. warp-mask: so is one that a shuffle took from an absent lane.
//
// Each byte of shared and local memory is set, is unset, or holds a copy of an
// undefined value. Reading either of the last two gives a Mark. So does
// reading a byte of a whole program's device memory that nothing has set.

#include "Emulator/Checks/Checks.h"

#include <algorithm>
#include <cstring>

namespace cuda2ir::emulator {
namespace {

enum State : char { Set, Unset, HoldsMark };

/// The Detail of a mark from memory is a name's number, and then an offset.
constexpr unsigned OffsetBits = 19, MaxNames = 1 << 10;

/// Who read the value that User uses.
Actor readerOf(Actor User, Mark Value) {
  return {User.Block,
          Value.Origin == Mark::Register ? User.Thread : uint32_t(Value.Thread),
          Value.Location ? uint32_t(Value.Location) : User.Location};
}

class UndefinedValues final : public Observer {
public:
  UndefinedValues(Findings &Found, bool InProgram)
      : Found(Found), InProgram(InProgram) {}

  bool watches(Object::KindType Kind, bool) const override {
    return Object::isShared(Kind) || Kind == Object::Local ||
           (InProgram && Kind == Object::Buffer);
  }
  void beginLifetime(const Object &Made) override {
    std::vector<State> &Own = States[Made.Host];
    Own.assign(Made.Size, Unset);
    if (Made.Kind == Object::Local)
      Made.States = reinterpret_cast<char *>(Own.data());
  }
  void access(const Access &Current) override;
  bool allowsShortcut(const Access &Done, Records &Of) override {
    if (Done.Target->IsSet) {
      Of.States = Done.Target->IsSet;
      Of.IsSet = 1;
      return true;
    }
    if (Done.Target->Kind == Object::Buffer)
      return true;
    auto Known = States.find(Done.Target->Host);
    if (Known == States.end() || Of.States)
      return false;
    Of.States = reinterpret_cast<char *>(Known->second.data());
    Of.IsSet = Set;
    return true;
  }
  void useUndefined(Actor Who, Mark Value) override;

private:
  [[gnu::noinline]] Mark markOf(const Access &Read, const State *First);
  Mark unsetMark(const Access &Read);
  void accessBuffer(const Access &Current);
  std::string describe(Mark Value) const;
  void report(Actor Who, Mark Value);

  Findings &Found;
  bool InProgram;
  /// By the host's address of the object.
  std::unordered_map<const char *, std::vector<State>> States;
  std::unordered_map<const State *, Mark> Held;
  /// Of objects, with the kind of each and whether its offsets fit in a mark.
  std::vector<std::tuple<std::string_view, Object::KindType, bool>> Names;
};

Mark UndefinedValues::markOf(const Access &Read, const State *First) {
  // A read of a struct may cover its padding, or members that are not needed.
  if (std::count(First, First + Read.Size, Set))
    return {};
  if (*First == HoldsMark)
    return Held[First];
  return unsetMark(Read);
}

Mark UndefinedValues::unsetMark(const Access &Read) {
  std::tuple Own(Read.Target->Name, Read.Target->Kind,
                 !(Read.offset() >> OffsetBits));
  size_t Name = std::ranges::find(Names, Own) - Names.begin();
  if (Name == Names.size())
    Names.push_back(Own);
  return {Read.Who.Location, Read.Who.Thread,
          Name % MaxNames << OffsetBits | Read.offset() % (1 << OffsetBits),
          Mark::Memory};
}

void UndefinedValues::accessBuffer(const Access &Current) {
  char *IsSet = Current.Target->IsSet + Current.offset();
  bool IsUnset = !*IsSet && !std::memchr(IsSet, 1, Current.Size);
  if (!(Current.Flags & Access::Writes)) {
    if (IsUnset) [[unlikely]]
      Current.Undefined = unsetMark(Current);
    return;
  }
  if (IsUnset && Current.Flags & Access::Atomic &&
      Current.Flags & Access::Updates)
    report(Current.Who, unsetMark(Current));
  std::memset(IsSet, 1, Current.Size);
}

void UndefinedValues::access(const Access &Current) {
  if (Current.Target->IsSet)
    return accessBuffer(Current);
  auto *First = reinterpret_cast<State *>(Current.Target->States);
  if (!First) {
    auto Known = States.find(Current.Target->Host);
    if (Known == States.end())
      return;
    First = Known->second.data();
  }
  First += Current.offset();
  if (!(Current.Flags & Access::Writes)) {
    if (*First != Set) [[unlikely]]
      Current.Undefined = markOf(Current, First);
    return;
  }
  if (Current.Flags & Access::Atomic && Current.Flags & Access::Updates)
    if (Mark Old = markOf(Current, First))
      report(Current.Who, Old);
  std::memset(First, Current.Undefined ? HoldsMark : Set, Current.Size);
  if (Current.Undefined) [[unlikely]]
    for (uint64_t I = 0; I < Current.Size; ++I)
      Held[First + I] = Current.Undefined;
}

std::string UndefinedValues::describe(Mark Value) const {
  uint64_t Detail = Value.Detail;
  if (Value.Origin == Mark::Lane)
    return "shuffles from lane " + std::to_string(Detail) +
           ", which has exited, does not exist or is not in the mask";
  if (Value.Origin == Mark::Register)
    return "reads '" + Found.locations()[Detail].Variable +
           "', which it has not set";
  auto [Name, Kind, HasOffset] = Names[Detail >> OffsetBits];
  return "reads " +
         (HasOffset ? "offset " + std::to_string(Detail % (1 << OffsetBits))
                    : "a part") +
         " of '" + std::string(Name) + "', which " +
         (Object::isShared(Kind)  ? "its block has not written"
          : Kind == Object::Local ? "it has not set"
                                  : "nothing has set");
}

void UndefinedValues::useUndefined(Actor Who, Mark Value) {
  // CUB works on whole tiles, and drops the results for what was never loaded.
  if (!Found.isInLibrary(Who) || !Found.isInLibrary(readerOf(Who, Value)))
    report(Who, Value);
}

void UndefinedValues::report(Actor Who, Mark Value) {
  Actor Reader = readerOf(Who, Value);
  Finding *New = Found.report(
      Value.Origin == Mark::Lane ? Rule::WarpMask : Rule::UninitializedRead,
      Reader);
  if (!New)
    return;
  New->Message.Message = Found.describe(Reader) + " " + describe(Value);
  if (Diagnostic Use =
          Found.note(Who, Found.describe(Who) + " uses the value here");
      Use.Position.Line != New->Message.Position.Line)
    New->Message.Notes = {std::move(Use)};
}

} // namespace

std::unique_ptr<Observer> checkUndefinedValues(Findings &Found) {
  return std::make_unique<UndefinedValues>(Found, false);
}

std::unique_ptr<Observer> checkUndefinedValuesInProgram(Findings &Found) {
  return std::make_unique<UndefinedValues>(Found, true);
}

} // namespace cuda2ir::emulator
