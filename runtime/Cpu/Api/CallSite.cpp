#include "Cpu/Api/CallSite.h"

#include "Support/Process.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sstream>
#include <unistd.h>

// The linker puts these at the two ends of this library's code.
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start[], __etext[];

namespace fs = std::filesystem;

namespace cuda2ir::cpu {

CallSite CallSite::current() {
  void *Stack[24];
  CallSite Site;
  size_t Count = 0;
  for (void *Frame : std::span(Stack, backtrace(Stack, std::size(Stack))))
    if ((uintptr_t(Frame) < uintptr_t(__ehdr_start) ||
         uintptr_t(Frame) > uintptr_t(__etext)) &&
        Count < Site.Frames.size())
      Site.Frames[Count++] = Frame;
  return Site;
}

/// A function's name and then `file:line`, for the call that returns to Frame
/// and for each call that was inlined around it.
static std::string symbolize(void *Frame) {
  Dl_info Symbol;
  link_map *Object = nullptr;
  if (!dladdr1(Frame, &Symbol, reinterpret_cast<void **>(&Object),
               RTLD_DL_LINKMAP))
    return "";
  std::ostringstream Offset;
  Offset << std::hex << uintptr_t(Frame) - Object->l_addr - 1;
  std::string File = *Object->l_name
                         ? Object->l_name
                         : "/proc/" + std::to_string(getpid()) + "/exe";
  auto Ran = runProcess({"addr2line", "-Cfi", "-e", File, Offset.str()});
  return Ran && !Ran->ExitCode ? Ran->Text : "";
}

static bool isLibraryHeader(fs::path File) {
  std::error_code Ignored;
  while (File.has_relative_path())
    if (File = File.parent_path();
        File == "/usr/include" || fs::exists(File / "cuda_runtime.h", Ignored))
      return true;
  return false;
}

Diagnostic CallSite::finding(Rule Which, std::string Message) const {
  std::string Caller;
  for (void *Frame : Frames) {
    std::istringstream Lines(symbolize(Frame));
    for (std::string Function, Place;
         std::getline(Lines, Function) && std::getline(Lines, Place);) {
      size_t Colon = Place.rfind(':');
      SourcePosition At = {Place.substr(0, Colon),
                           unsigned(std::atoi(Place.c_str() + Colon + 1)), 1};
      if (At.Line && !isLibraryHeader(At.File))
        return makeFinding(Which, At, std::move(Message));
      // The toolkit's wrappers return a cudaError.
      if (!At.Line && !Function.starts_with("cuda"))
        Caller = Function;
    }
    if (!Caller.empty())
      break;
  }
  Diagnostic Made = makeFinding(Which, {}, std::move(Message));
  if (!Caller.empty())
    Made.Notes = {{Severity::Note,
                   {},
                   "in " + Caller + "; build with -g to see the line"}};
  return Made;
}

} // namespace cuda2ir::cpu
