// Decides the block, and on request the grid, that each kernel is compiled for.

#include "Backend/Steps.h"

#include "Kernel/KernelFacts.h"
#include "Passes/Passes.h"
#include "Target/Limits.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cuda2ir {
namespace {

bool fits(const Sides &Shape, const Sides &Longest) {
  return Shape[0] <= Longest[0] && Shape[1] <= Longest[1] &&
         Shape[2] <= Longest[2];
}

/// Fails if the kernel could never be launched with this block.
Status checkBlock(const KernelFacts &Kernel, const Sides &Block) {
  uint64_t Threads = productOf(Block);
  std::string Shape = "a block of " + formatSides(Block);
  if (!Threads || Threads > Limits::ThreadsPerBlock ||
      !fits(Block, Limits::BlockSides))
    return inputError(Shape + " is not legal");
  if (Threads > Kernel.MaxThreads.value_or(Threads))
    return inputError(Shape + " exceeds its __launch_bounds__");
  if (Block != Kernel.RequiredBlock.value_or(Block))
    return inputError(Shape + " is not the one that it requires");
  return success();
}

Result<Sides> agreedBlock(const KernelFacts &Kernel) {
  if (Kernel.RequiredBlock)
    return *Kernel.RequiredBlock;
  if (!Kernel.Host.Escape.empty())
    return inputError(Kernel.Host.Escape);
  if (Kernel.Launches.empty())
    return inputError("this file does not launch it");
  for (const LaunchSite &Site : Kernel.Launches) {
    if (!Site.Block.sides())
      return inputError(formatv("its block '{0}' on line {1} is not known",
                                Site.Block.Text, Site.Position.Line));
    if (Site.Block.sides() != Kernel.Launches[0].Block.sides())
      return inputError(
          formatv("its launches on lines {0} and {1} have different blocks",
                  Kernel.Launches[0].Position.Line, Site.Position.Line));
  }
  Sides Block = *Kernel.Launches[0].Block.sides();
  CUDA2IR_TRY(checkBlock(Kernel, Block));
  return Block;
}

std::string attributeText(const Sides &Shape) {
  return formatv("{0},{1},{2}", Shape[0], Shape[1], Shape[2]);
}

void requireBlock(Function &Kernel, const Sides &Block) {
  // PTX does not take both.
  Kernel.removeFnAttr("nvvm.maxntid");
  Kernel.addFnAttr("nvvm.reqntid", attributeText(Block));
}

} // namespace

Status specialize(Module &M, const CompileOptions &Options,
                  Diagnostics &Messages) {
  bool ByHand = !Options.Block.empty() || !Options.Grid.empty();
  if (!ByHand && !Options.Specialize)
    return success();
  std::optional<Sides> Block = parseSides(Options.Block),
                       Grid = parseSides(Options.Grid);
  if (!Options.Block.empty() && !Block)
    return usageError("--block takes X[,Y,Z], each at least 1");
  if (!Options.Grid.empty() && !(Grid && fits(*Grid, Limits::GridSides)))
    return usageError("--grid takes X[,Y,Z], from 1 up to " +
                      formatSides(Limits::GridSides));
  std::vector<KernelFacts> Kernels = gatherFacts(M);
  if (ByHand && Options.Kernels.empty() && Kernels.size() != 1)
    return usageError("--block and --grid need --kernel to say whose they are");

  for (const KernelFacts &Kernel : Kernels) {
    const KernelSignature &Signature = Kernel.Signature;
    Function &F = *M.getFunction(Signature.Symbol);
    // A kernel that the chosen one launches has a geometry of its own.
    bool Chosen =
        Options.Kernels.empty() ||
        any_of(Options.Kernels, [&](auto &S) { return selects(S, Signature); });
    if (Chosen && Grid)
      F.addFnAttr("cuda2ir.grid", attributeText(*Grid));
    if (Chosen && Block) {
      if (Status Legal = checkBlock(Kernel, *Block); !Legal)
        return usageError("--block: for '" + Signature.Name + "', " +
                          Legal.failure().Message);
      requireBlock(F, *Block);
    } else if (Options.Specialize) {
      if (Result<Sides> Agreed = agreedBlock(Kernel))
        requireBlock(F, *Agreed);
      else
        Messages.push_back({Severity::Remark, Signature.Position,
                            "'" + Signature.Name + "' is not specialised: " +
                                Agreed.failure().Message});
    }
  }
  foldGeometry(M);
  return success();
}

} // namespace cuda2ir
