#include "Emulator/Execution/ProgramImage.h"

#include "Emulator/Execution/EmulatedGpu.h"
#include "Support/Serialize.h"

namespace cuda2ir {
static auto fieldsOf(SourcePosition &S) {
  return std::tie(S.File, S.Line, S.Column);
}
} // namespace cuda2ir

namespace cuda2ir::emulator {

static auto fieldsOf(Location &S) {
  return std::tie(S.Position, S.IsInLibrary, S.Variable);
}
static auto fieldsOf(Variable &S) {
  return std::tie(S.Kind, S.Name, S.Start, S.Size);
}
static auto fieldsOf(WrittenPointers &S) {
  return std::tie(S.AreKnown, S.Parameters, S.HasVariables);
}
static auto fieldsOf(KernelCode &S) {
  return std::tie(S.FrameBytes, S.AreBlocksIndependent, S.Written,
                  S.ParameterSizes, S.Variables, S.Locations);
}
static auto fieldsOf(ImageVariable &S) {
  return std::tie(S.Symbol, S.Name, S.Size, S.IsConstant, S.IsDefined, S.Bytes,
                  S.Pointers);
}
static auto fieldsOf(ImageKernel &S) {
  return std::tie(S.Symbol, S.Name, S.Position, S.ParameterNames, S.MaxThreads,
                  S.RequiredBlock, S.Cluster, S.NeedsCluster, S.NeedsLinking,
                  S.Problem, S.Plain, S.Observed);
}
static auto fieldsOf(ProgramImage &S) {
  return std::tie(S.Architecture, S.Variables, S.Kernels, S.Library, S.Bitcode,
                  S.Toolkit, S.LibraryFolders);
}

/// Compiled code knows the emulator's layout, so the format's version is not
/// enough.
static std::string stamp() {
  std::string Text = "cuda2ir image 1 " CUDA2IR_VERSION;
  for (size_t Each : {sizeof(EmulatedGpu), sizeof(Registers), sizeof(Object),
                      hostFunctions().size()})
    Text += " " + std::to_string(Each);
  return Text + "\n";
}

std::string ProgramImage::write() {
  std::string Bytes = stamp();
  serialize([&](char *From, size_t Size) { Bytes.append(From, Size); }, *this);
  return Bytes;
}

std::optional<ProgramImage> ProgramImage::read(std::string_view Bytes) {
  if (!Bytes.starts_with(stamp()))
    return std::nullopt;
  ProgramImage Image;
  size_t Done = stamp().size();
  serialize([&](char *To, size_t Size) { Done += Bytes.copy(To, Size, Done); },
            Image);
  return Image;
}

} // namespace cuda2ir::emulator
