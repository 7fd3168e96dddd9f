#include "Host/CpuStub.h"

#include "Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace cuda2ir {
namespace {

/// What a program calls first in NVIDIA's other libraries. Our runtime has none
/// of them, so it stops there and names the function.
constexpr const char *OtherLibraries[] = {
    "cuInit",           "cublasCreate_v2",       "cublasLtCreate",
    "cublasXtCreate",   "cudnnCreate",           "cufftCreate",
    "cufftPlan1d",      "cufftPlan2d",           "cufftPlan3d",
    "cufftPlanMany",    "curandCreateGenerator", "cusolverDnCreate",
    "cusolverSpCreate", "cusparseCreate",        "ncclCommInitAll",
    "ncclCommInitRank"};

/// Follows the definition of __cuda2irRuntime. The source has been
/// preprocessed, so the C library is declared under other names.
constexpr char Binder[] = R"(
extern "C" {
void *__cuda2irOpen(const char *, int) __asm__("dlopen");
void *__cuda2irFind(void *, const char *) __asm__("dlsym");
char *__cuda2irError(void) __asm__("dlerror");
int __cuda2irPrint(int, const char *, ...) __asm__("dprintf");
void __cuda2irExit(int) __asm__("_exit");
void __cuda2irRegisterImage(void **, const char *, unsigned long);
void *__cuda2irBind(const char *) __attribute__((weak, used, visibility("hidden")));
void *__cuda2irBind(const char *__name) {
  void *__library = __cuda2irOpen(__cuda2irRuntime, 1);
  if (!__library)
    __library = __cuda2irOpen("libcuda2ir-cudart.so", 1);
  if (!__library) {
    __cuda2irPrint(2, "cuda2ir: error: this program needs '%s', or that "
                   "library on LD_LIBRARY_PATH: %s\n", __cuda2irRuntime,
                   __cuda2irError());
    __cuda2irExit(3);
  }
  void *__found = __cuda2irFind(__library, __name);
  if (!__found)
    ((void (*)(const char *))__cuda2irFind(__library, "__cuda2irLack"))(__name);
  return __found;
}
}
)";

/// Comes from a stand-in on its first call, with its slot in r11. A slot holds
/// the function's address and then its name. No function of cudart takes more
/// than one argument in a vector register.
constexpr char FirstCall[] = R"(
.Lcuda2ir_bind:
.irp r,rdi,rsi,rdx,rcx,r8,r9,r11
push %\r
.endr
sub $16,%rsp
movups %xmm0,(%rsp)
lea 8(%r11),%rdi
call __cuda2irBind
movups (%rsp),%xmm0
add $16,%rsp
.irp r,r11,r9,r8,rcx,rdx,rsi,rdi
pop %\r
.endr
mov %rax,(%r11)
jmp *%rax
)";

constexpr char StandIn[] = R"(
.pushsection .data.cuda2ir_cudart,"awG",@progbits,{1},comdat
.balign 8
.Lcuda2ir_{0}: .quad .Lcuda2ir_bind
.asciz "{0}"
.popsection
.weak {0}
.type {0},@function
{0}: lea .Lcuda2ir_{0}(%rip),%r11
jmp *(%r11)
.size {0},.-{0}
)";

std::string toLiteral(StringRef Bytes) {
  std::string Text = "\"";
  for (auto [Index, Byte] : enumerate(Bytes.bytes())) {
    if (Index % 1024 == 1023)
      Text += "\"\n\"";
    if (isPrint(Byte) && !is_contained({'"', '\\', '?'}, char(Byte)))
      Text += char(Byte);
    else
      Text += {'\\', char('0' + Byte / 64), char('0' + Byte / 8 % 8),
               char('0' + Byte % 8)};
  }
  return Text + "\"";
}

} // namespace

Result<std::vector<std::string>> readCudartFunctions(const std::string &Path) {
  CUDA2IR_TRY_VALUE(Bytes, readFile(Path));
  auto Archive = object::Archive::create({Bytes, Path});
  if (!Archive)
    return inputError("cannot read '" + Path +
                      "': " + toString(Archive.takeError()));
  std::set<std::string> Names;
  for (const object::Archive::Symbol &Each : (*Archive)->symbols())
    if (Each.getName().ltrim('_').starts_with("cuda"))
      Names.insert(Each.getName().str());
  return std::vector(Names.begin(), Names.end());
}

std::string stubForCpu(const Stub &Host, StringRef Image,
                       std::vector<std::string> Functions, StringRef Runtime) {
  append_range(Functions, OtherLibraries);
  Functions.emplace_back("__cuda2irRegisterImage");
  // The linker keeps one copy of each list of stand-ins.
  std::string Group = "cuda2ir_cudart" + std::to_string(Functions.size());
  std::string Assembly =
      ".pushsection .text.cuda2ir_cudart,\"axG\",@progbits," + Group +
      ",comdat";
  Assembly += FirstCall;
  for (const std::string &Name : Functions)
    Assembly += formatv(StandIn, Name, Group);
  // Nobody can act on a warning about this code.
  std::string Text =
      "#pragma GCC system_header\n__asm__(" +
      toLiteral(Assembly + ".popsection\n") +
      ");\nstatic const char __cuda2irRuntime[] = " + toLiteral(Runtime) + ";" +
      Binder;
  if (Image.empty())
    return Text + Host.Text.str();
  size_t At = Host.FirstRegistration.begin() - Host.Text.begin();
  return Text + "static const char __cuda2irImage[] = " + toLiteral(Image) +
         ";\n" + Host.Text.take_front(At).str() + "__cuda2irRegisterImage(" +
         Host.Handle.str() + ", __cuda2irImage, sizeof __cuda2irImage - 1); " +
         Host.Text.substr(At).str();
}

} // namespace cuda2ir
