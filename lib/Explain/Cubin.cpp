#include "Explain/Cubin.h"

#include "Support/Files.h"
#include "Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace llvm::object;

namespace cuda2ir {

/// From sm_70 on, an instruction has 16 bytes, and its opcode is the low 12
/// bits. These are those of `STL` and `LDL`.
static void findLocalAccesses(StringRef Code, CubinFunction &Into) {
  for (uint64_t At = 0; At + 16 <= Code.size(); At += 16)
    if (is_contained({0x387, 0x983},
                     support::endian::read16le(&Code.data()[At]) & 0xfff))
      Into.LocalAccesses.push_back(At);
}

/// Each sequence of the table starts with a relocation that names its function.
static void readLines(const ObjectFile &File, StringRef Table,
                      const std::map<uint64_t, std::string> &Starts,
                      CubinFunctions &Into) {
  auto Ignore = [](Error Why) { consumeError(std::move(Why)); };
  auto Context =
      DWARFContext::create(File, DWARFContext::ProcessDebugRelocations::Ignore,
                           nullptr, "", Ignore, Ignore);
  DWARFDataExtractor Data(Table, /*IsLittleEndian=*/true, 8);
  auto Start = Starts.begin();
  for (uint64_t Offset = 0; Offset < Table.size();) {
    DWARFDebugLine::LineTable Lines;
    if (errorToBool(Lines.parse(Data, &Offset, *Context, nullptr, Ignore)))
      return;
    for (const DWARFDebugLine::Row &Row : Lines.Rows)
      if (Start == Starts.end())
        return;
      else if (Row.EndSequence)
        ++Start;
      else
        Into[Start->second].Lines[Row.Address.Address] = Row.Line;
  }
}

CubinFunctions readCubin(StringRef Cubin, Architecture Arch) {
  CubinFunctions Functions;
  auto File =
      expectedToOptional(ObjectFile::createObjectFile({Cubin, "cubin"}));
  if (!File)
    return Functions;
  StringRef Table;
  std::map<uint64_t, std::string> Starts;
  for (SectionRef Section : (*File)->sections()) {
    StringRef Name = expectedToOptional(Section.getName()).value_or(""),
              Bytes = expectedToOptional(Section.getContents()).value_or("");
    if (Name == ".debug_line")
      Table = Bytes;
    else if (Name.consume_front(".text.") && Arch.Number >= 70)
      findLocalAccesses(Bytes, Functions[Name.str()]);
    else if (Name == ".rel.debug_line" || Name == ".rela.debug_line")
      for (const RelocationRef &Each : Section.relocations())
        Starts[Each.getOffset()] =
            expectedToOptional(Each.getSymbol()->getName()).value_or("");
  }
  readLines(**File, Table, Starts, Functions);
  return Functions;
}

static Result<std::string> runDisassembler(const std::string &Cubin,
                                           const Toolkit &Kit) {
  std::string Beside = Kit.Root + "/bin";
  auto Program = sys::findProgramByName("nvdisasm", {Beside});
  if (!Program && !(Program = sys::findProgramByName("nvdisasm")))
    return unavailable("there is no nvdisasm");
  CUDA2IR_TRY_VALUE(Folder, TemporaryFolder::create());
  CUDA2IR_TRY(writeFileAtomically(Folder.path() / "module.cubin", Cubin));
  CUDA2IR_TRY_VALUE(Done, runProcess({*Program, "--print-code",
                                      Folder.path() / "module.cubin"}));
  return Done.ExitCode ? "" : Done.Text;
}

std::map<std::string, std::vector<ListedLine>>
disassemble(const std::string &Cubin, const CubinFunctions &Functions,
            const Toolkit &Kit) {
  std::map<std::string, std::vector<ListedLine>> Listed;
  Result<std::string> Text = runDisassembler(Cubin, Kit);
  auto Current = Functions.end();
  for (StringRef Line : split(Text ? StringRef(*Text) : "", '\n')) {
    Line = Line.trim();
    uint64_t Offset = 0;
    if (Line.ends_with(":") && Line.consume_front(".text."))
      Current = Functions.find(Line.drop_back().str());
    else if (Line.starts_with(".section"))
      Current = Functions.end();
    else if (Current == Functions.end())
      continue;
    else if (Line.ends_with(":"))
      Listed[Current->first].push_back({Line.str()});
    else if (Line.consume_front("/*") && !Line.consumeInteger(16, Offset) &&
             Line.consume_front("*/") && !Line.ltrim().starts_with("NOP"))
      Listed[Current->first].push_back(
          {"  " + Line.ltrim().str(), Current->second.lineAt(Offset)});
  }
  return Listed;
}

} // namespace cuda2ir
