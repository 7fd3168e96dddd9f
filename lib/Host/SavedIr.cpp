#include "Host/SavedIr.h"

#include "Options/Flags.h"
#include "Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace cuda2ir {

/// `!cuda2ir.source = !{!{i32 VERSION, !"HASH"}}`
static constexpr StringRef MetadataName = "cuda2ir.source";
static constexpr unsigned FormatVersion = 1;

static std::string hashOf(StringRef Text, unsigned Digits) {
  return utohexstr(xxh3_64bits(Text), /*LowerCase=*/true, 16).substr(0, Digits);
}

/// Leaves out line markers and blank lines, so that a new comment or another
/// spelling of an include folder does not make IR stale.
static std::string codeOf(StringRef Preprocessed) {
  std::string Code;
  for (StringRef Line : split(Preprocessed, '\n'))
    if (!Line.starts_with("# ") && !Line.trim().empty())
      (Code += Line) += '\n';
  return Code;
}

/// The preprocessed source shows what folders and the host compiler contribute.
static std::string flagsOf(CompileOptions Options, Architecture Arch) {
  Options.IncludeDirs = Options.SystemIncludeDirs = Options.PreIncludes = {};
  Options.HostFlags.clear();
  Options.HostCompiler.clear();
  Options.HostOptLevel = 0;
  return join(nvccFlags(Options, Arch), " ") +
         (Options.LineInfo ? " -lineinfo" : "");
}

SavedIr::SavedIr(const fs::path &Source, StringRef Preprocessed,
                 const CompileOptions &Options, Architecture Arch)
    : Source(Source),
      Prefix(Source.filename().string() + "-" + hashOf(Source.string(), 8) +
             "." + Arch.name() + "."),
      Name(Prefix + hashOf(flagsOf(Options, Arch), 8) + ".ll"),
      SourceHash(hashOf(codeOf(Preprocessed), 16)) {}

static MDNode *markOf(LLVMContext &Context, StringRef Hash) {
  return MDNode::get(Context, {ConstantAsMetadata::get(ConstantInt::get(
                                   Type::getInt32Ty(Context), FormatVersion)),
                               MDString::get(Context, Hash)});
}

Status SavedIr::save(Module &M, const fs::path &Folder) const {
  NamedMDNode *Mark = M.getOrInsertNamedMetadata(MetadataName);
  Mark->clearOperands();
  Mark->addOperand(markOf(M.getContext(), SourceHash));
  std::string Text;
  raw_string_ostream(Text) << M;
  std::error_code Ignored; // Writing the file reports it.
  fs::create_directories(Folder, Ignored);
  return writeFileAtomically(Folder / Name, Text);
}

Result<std::optional<std::string>> SavedIr::find(const fs::path &Folder) const {
  std::error_code Error;
  if (fs::exists(Folder / Name, Error))
    return std::optional<std::string>(Folder / Name);
  for (const fs::path &Other : fs::directory_iterator(Folder, Error))
    if (Other.filename().string().starts_with(Prefix) &&
        Other.extension() == ".ll")
      return inputError("'" + Other.string() +
                        "' is stale: it was made from '" + Source +
                        "' with other flags; save it again, or remove it");
  if (Error)
    return inputError("--use-ir: cannot read '" + Folder.string() +
                      "': " + Error.message());
  return std::optional<std::string>();
}

Status SavedIr::checkFresh(const Module &M, const std::string &Path) const {
  const NamedMDNode *Mark = M.getNamedMetadata(MetadataName);
  if (!Mark)
    return inputError("'" + Path + "' has lost its !" + MetadataName.str() +
                      " metadata, so it may be stale");
  if (!is_contained(Mark->operands(), markOf(M.getContext(), SourceHash)))
    return inputError("'" + Path + "' is stale: '" + Source +
                      "' or a header has changed since it was saved; save it "
                      "again, or remove it");
  return success();
}

} // namespace cuda2ir
