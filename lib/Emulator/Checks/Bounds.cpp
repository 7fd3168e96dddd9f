// out-of-bounds, misaligned-access, use-after-free and host-pointer. The
// emulator refuses such accesses with or without checks, so this has only to
// report them.

#include "Emulator/Checks/Checks.h"
#include "Emulator/Execution/EmulatedGpu.h"

namespace cuda2ir::emulator {
namespace {

class Bounds : public Observer {
public:
  explicit Bounds(Findings &Found) : Found(Found) {}

  void badAccess(const Access &Bad) override {
    bool IsInside = isMisaligned(Bad);
    Finding *New =
        Found.report(IsInside ? Rule::MisalignedAccess
                     : Bad.Target && Bad.Target->IsFreed    ? Rule::UseAfterFree
                     : Bad.Target && Bad.Target->IsTheHosts ? Rule::HostPointer
                                                            : Rule::OutOfBounds,
                     Bad.Who);
    if (!New)
      return;
    New->Message.Message =
        Found.describe(Bad.Who) + " " + describeBadAccess(Bad);
    if (Bad.Target && !IsInside) {
      New->SizedKind = Bad.Target->Kind;
      New->SizedName = Bad.Target->Name;
      New->IsBeforeStart = int64_t(Bad.offset()) < 0;
    }
  }

private:
  Findings &Found;
};

} // namespace

std::unique_ptr<Observer> checkBounds(Findings &Found) {
  return std::make_unique<Bounds>(Found);
}

} // namespace cuda2ir::emulator
