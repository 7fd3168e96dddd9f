// unfinished-copy: shared memory is used while an asynchronous copy may still
// be writing it, or is overwritten while one may still be reading it.

#include "Emulator/Checks/Checks.h"

#include <cstring>
#include <ranges>
#include <utility>

namespace cuda2ir::emulator {
namespace {

class UnfinishedCopies : public Observer {
public:
  explicit UnfinishedCopies(Findings &Found) : Found(Found) {}

  void beginBlock() override { Cells.clear(); }
  bool watches(Object::KindType Kind, bool) const override {
    return Object::isShared(Kind);
  }

  bool allowsShortcut(const Access &, Records &) override { return !HasCopied; }

  void beginCopy(const PendingCopy &Copy) override {
    if (!std::exchange(HasCopied, true))
      Quick->forget();
    for (uintptr_t Cell : cellsOf(Copy.Host, Copy.Size))
      Cells[Cell].push_back(Copy);
  }

  void endCopy(const PendingCopy &Copy) override {
    for (uintptr_t Cell : cellsOf(Copy.Host, Copy.Size)) {
      auto At = Cells.find(Cell);
      std::erase_if(At->second, [&](const PendingCopy &Each) {
        return Each.Serial == Copy.Serial;
      });
      if (At->second.empty())
        Cells.erase(At);
    }
  }

  void access(const Access &Current) override {
    if (Cells.empty())
      return;
    const char *Host = Current.Target->Host + Current.offset();
    for (uintptr_t Cell : cellsOf(Host, Current.Size))
      if (auto At = Cells.find(Cell); At != Cells.end())
        for (const PendingCopy &Copy : At->second)
          if (conflicts(Current, Host, Copy))
            return report(Current, Host, Copy);
  }

private:
  /// Host addresses are the same from every block of a cluster.
  static std::ranges::iota_view<uintptr_t, uintptr_t> cellsOf(const char *Host,
                                                              uint64_t Size) {
    auto First = reinterpret_cast<uintptr_t>(Host);
    return std::views::iota(First / 16, (First + Size + 15) / 16);
  }

  static bool conflicts(const Access &Current, const char *Host,
                        const PendingCopy &Copy) {
    if (Host >= Copy.Host + Copy.Size || Copy.Host >= Host + Current.Size)
      return false;
    if (!(Current.Flags & Access::Writes))
      return Copy.Writes;
    // Pipelines often end with spare copies that nothing reads.
    if (Copy.Writes && Current.Flags & Access::Async)
      return false;
    return !Current.Value || Current.Flags & Access::Fills ||
           std::memcmp(Host, Current.Value, Current.Size);
  }

  void report(const Access &Current, const char *Host,
              const PendingCopy &Copy) {
    Finding *New = Found.report(Rule::UnfinishedCopy, Current.Who);
    if (!New)
      return;
    New->Message.Message =
        Found.describe(Current.Who) +
        (Current.Flags & Access::Writes ? " writes" : " reads") + " offset " +
        std::to_string(std::max(Host, Copy.Host) - Current.Target->Host) +
        " of '" + std::string(Current.Target->Name) +
        "', which an asynchronous copy " + (Copy.Writes ? "writes" : "reads") +
        ", and nothing has waited for the copy";
    New->Message.Notes = {
        Found.note(Copy.Who, Found.describe(Copy.Who) + " starts it here")};
  }

  Findings &Found;
  bool HasCopied = false;
  std::unordered_map<uintptr_t, std::vector<PendingCopy>> Cells;
};

} // namespace

std::unique_ptr<Observer> checkUnfinishedCopies(Findings &Found) {
  return std::make_unique<UnfinishedCopies>(Found);
}

} // namespace cuda2ir::emulator
