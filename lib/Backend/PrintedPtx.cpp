#include "Backend/PrintedPtx.h"

#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

#include "Support/Assert.h"

using namespace llvm;

namespace cuda2ir {
namespace {

class OriginRecorder : public AsmPrinterHandler {
public:
  OriginRecorder(const AsmPrinter &Printer, const SmallVectorImpl<char> &Text,
                 std::vector<PtxOrigin> &Origins)
      : Printer(Printer), Text(Text), Origins(Origins) {}

  void beginInstruction(const MachineInstr *I) override {
    assert(Printer.MLI && "only a verbose printer finds the loops");
    const MachineBasicBlock *Block = I->getParent();
    Blocks += I == &Block->front();
    Origins.push_back({Text.size(), Blocks,
                       Printer.MLI->getLoopFor(Block) != nullptr,
                       I->isInlineAsm()});
  }
  void beginFunction(const MachineFunction *) override {}
  void endFunction(const MachineFunction *) override {}
  void endModule() override {}

private:
  const AsmPrinter &Printer;
  const SmallVectorImpl<char> &Text;
  std::vector<PtxOrigin> &Origins;
  unsigned Blocks = 0;
};

} // namespace

void recordOrigins(AsmPrinter &Printer, const SmallVectorImpl<char> &Text,
                   std::vector<PtxOrigin> &Origins) {
  Origins = {PtxOrigin()}; // For all that comes before the first function.
  Printer.addAsmPrinterHandler(
      std::make_unique<OriginRecorder>(Printer, Text, Origins));
}

PrintedPtx::PrintedPtx(std::string_view Text, std::vector<PtxOrigin> Origins)
    : Rewriter(Text), Origins(std::move(Origins)),
      Statements(ptx::parse(Text, ptx::Syntax::Module)),
      Functions(ptx::functionsOf(Statements)) {
  assert(!this->Origins.empty() && "recordOrigins must have been called");
}

const PtxOrigin &PrintedPtx::originOf(const ptx::Statement &S) const {
  return *std::prev(std::ranges::upper_bound(Origins, offsetOf(S.Text), {},
                                             &PtxOrigin::Offset));
}

void PrintedPtx::replaceLine(const ptx::Statement &S, const std::string &With) {
  assert(S.StartsLine && S.EndsLine && "another statement would be lost");
  replace(linesOf(S.Text), "\t" + With);
}

} // namespace cuda2ir
