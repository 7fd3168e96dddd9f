// Flags for the host compiler. Under nvcc it preprocesses device code and does
// nothing else with it, so its flags change macros and include folders, but
// never the size of a type or the meaning of arithmetic.

#include "Options/FlagTable.h"

#include "Options/Flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cuda2ir {

static bool beginsWithAny(StringRef Word, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Word.starts_with(P); });
}

bool mayChangePreprocessing(StringRef Word) {
  return beginsWithAny(Word, {"-f", "-m", "-O", "-std=c++", "-std=gnu++",
                              "-stdlib=", "-pthread", "--sysroot=",
                              "--gcc-toolchain=", "--gcc-install-dir="}) &&
         !beginsWithAny(
             Word, {"-fplugin", "-fpass-plugin", "-fdump", "-fopt-info",
                    "-fsave-", "-ftime-", "-fprofile", "-fdeps-", "-fmodule",
                    "-fproc-stat", "-fcompare-debug", "-fdiagnostics-",
                    "-fcolor-diagnostics", "-fvisibility", "-frandom-seed",
                    "-fsyntax-only", "-mllvm", "-m32", "-mx32"});
}

bool isForwarded(StringRef Word) {
  // Our own options have two dashes, or are -h, -j, -p or -V.
  return mayChangePreprocessing(Word) ||
         beginsWithAny(Word, {"-f", "-m", "-g", "-Wp,", "-idirafter"});
}

/// `-Wp,-DA,-DB` stands for the flags in it.
static std::vector<std::string> unwrap(ArrayRef<std::string> Words) {
  std::vector<std::string> Plain;
  for (StringRef Word : Words)
    if (Word.consume_front("-Wp,"))
      for (StringRef Part : split(Word, ','))
        Plain.push_back(Part.str());
    else if (Word != "-Xpreprocessor")
      Plain.push_back(Word.str());
  return Plain;
}

Status applyHostFlags(CompileOptions &Options, ArrayRef<std::string> Given) {
  std::vector<std::string> Words = unwrap(Given);
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    auto Takes = [&](StringRef Name, std::string &Value) {
      if (!Word.starts_with(Name))
        return false;
      Value = Word == Name && I + 1 < Words.size()
                  ? Words[++I]
                  : Word.drop_front(Name.size()).str();
      return true;
    };
    std::string Value;
    if (Takes("-D", Value) || Takes("-U", Value))
      Options.Macros.push_back(Word.take_front(2).str() + Value);
    else if (Takes("-I", Value))
      Options.IncludeDirs.push_back(Value);
    else if (Takes("-isystem", Value))
      Options.SystemIncludeDirs.push_back(Value);
    else if (Takes("-include", Value) || Takes("-imacros", Value))
      Options.PreIncludes.push_back(Value);
    else if (Takes("-iquote", Value))
      Options.HostFlags.push_back("-iquote" + Value);
    else if (Takes("-idirafter", Value))
      Options.HostFlags.push_back("-idirafter" + Value);
    else if (Word == "--sysroot" && Takes(Word, Value))
      Options.HostFlags.push_back("--sysroot=" + Value);
    else if (Word.contains("-prefix-map=") && Word.starts_with("-f"))
      CUDA2IR_TRY(takeCompilerFlags({Word.str()}, Options));
    else if (mayChangePreprocessing(Word))
      Options.HostFlags.push_back(Word.str());
  }
  return success();
}

bool applyBareHostFlag(CompileOptions &Options, StringRef Word) {
  if (Word.starts_with("-Wno-"))
    Options.Disabled.push_back(Word.drop_front(5).str());
  else if (beginsWithAny(Word, {"-funsigned-char", "-fsigned-char",
                                "-fshort-enums", "-fshort-wchar",
                                "-fpack-struct", "-fwrapv", "-fchar8_t",
                                "-fno-char8_t", "-fno-rtti", "-fno-exceptions",
                                "-fconstexpr-depth=", "-fconstexpr-steps="}))
    Options.LanguageFlags.push_back(Word.str());
  else if (!beginsWithAny(Word, {"-W",
                                 "-pedantic",
                                 "-pipe",
                                 "-pthread",
                                 "-fopenmp",
                                 "-march=",
                                 "-mtune=",
                                 "-mavx",
                                 "-msse",
                                 "-mfma",
                                 "-mf16c",
                                 "-ggdb",
                                 "-gdwarf",
                                 "-fPI",
                                 "-fpi",
                                 "-fvisibility",
                                 "-fdiagnostics-",
                                 "-fcolor-diagnostics",
                                 "-fstack-",
                                 "-fexceptions",
                                 "-fno-strict-aliasing",
                                 "-fno-omit-frame-pointer",
                                 "-ffunction-sections",
                                 "-fdata-sections",
                                 "-fpermissive"}))
    return false;
  // Clang's flag may name a library, and GCC's may not.
  if (Word.starts_with("-fopenmp="))
    Word = "-fopenmp";
  if (mayChangePreprocessing(Word) && !Word.starts_with("-fconstexpr-"))
    Options.HostFlags.push_back(Word.str());
  return true;
}

} // namespace cuda2ir
