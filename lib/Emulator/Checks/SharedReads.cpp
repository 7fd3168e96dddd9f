// uninitialized-read: shared memory is read before its block has written it.

#include "Emulator/Checks/Checks.h"

namespace cuda2ir::emulator {
namespace {

class SharedReads : public Observer {
public:
  explicit SharedReads(Findings &Found) : Found(Found) {}

  void beginBlock() override {
    for (std::string &Each : Written)
      Each.assign(Each.size(), false);
  }

  bool watches(bool Shared) const override { return Shared; }

  void access(const Access &Current) override {
    const Object &Target = *Current.Target;
    if (Target.Id >= Written.size())
      Written.resize(Target.Id + 1);
    Written[Target.Id].resize(Target.Size);
    char *First = &Written[Target.Id][Current.offset()],
         *Last = First + Current.Size;
    bool Writes = Current.Flags & Access::Writes;
    // A struct may be copied with members unset, and CUB reads past what it
    // stored and drops the values.
    if (!Writes ||
        (Current.Flags & Access::Updates && Current.Flags & Access::Atomic))
      if (uint64_t Unset = std::count(First, Last, 0);
          Unset >= (Current.Flags & Access::Bulk ? Current.Size : 1) &&
          (Writes || !Found.isInLibrary(Current.Who)))
        if (Finding *New = Found.report(Rule::UninitializedRead, Current.Who))
          New->Message.Message =
              Found.describe(Current.Who) + " reads offset " +
              std::to_string(Current.offset()) + " of '" +
              std::string(Target.Name) + "', which its block has not written";
    if (Writes)
      std::fill(First, Last, true);
  }

private:
  Findings &Found;
  std::vector<std::string> Written; ///< By object, a flag for each byte.
};

} // namespace

std::unique_ptr<Observer> checkSharedReads(Findings &Found) {
  return std::make_unique<SharedReads>(Found);
}

} // namespace cuda2ir::emulator
