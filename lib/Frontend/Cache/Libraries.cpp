#include "Frontend/Cache/Libraries.h"

#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace cuda2ir {

/// The large headers of the toolkit and of the C++ library.
static constexpr StringRef Large[] = {
    "cuda_fp16.h",   "cuda_bf16.h", "chrono",   "iostream",   "random",
    "algorithm",     "vector",      "string",   "fstream",    "sstream",
    "iomanip",       "complex",     "map",      "set",        "unordered_map",
    "unordered_set", "functional",  "memory",   "numeric",    "array",
    "tuple",         "list",        "queue",    "deque",      "thread",
    "mutex",         "atomic",      "optional", "filesystem", "regex",
    "execution"};

/// Those of the C library and the system that configure no other header.
static constexpr StringRef Small[] = {
    "assert", "ctype",   "errno",     "float",    "inttypes",    "limits",
    "math",   "stdarg",  "stdbool",   "stddef",   "stdint",      "stdio",
    "stdlib", "string",  "time",      "unistd",   "getopt",      "fcntl",
    "omp",    "utility", "stdexcept", "iterator", "type_traits", "mma"};

static bool isOfCccl(StringRef Name) {
  return Name.starts_with("cub/") || Name.starts_with("thrust/");
}

static bool mayBePassed(StringRef Name) {
  StringRef Stem = Name;
  if (!Stem.consume_back(".h") && !is_contained(Small, Stem))
    Stem.consume_front("c");
  return is_contained(Small, Stem) ||
         any_of(ArrayRef<StringRef>{"sys/", "cuda.h", "cuda_runtime",
                                    "cuda_fp16.h", "cuda_bf16.h", "cublas",
                                    "curand", "cufft", "cusparse", "cusolver"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

LeadingLibraries LeadingLibraries::find(std::span<const PreambleStep> Steps,
                                        const std::string &Folder,
                                        const clang::LangOptions &Language,
                                        const CompileOptions &Options) {
  constexpr size_t MaxDepth = 4;
  LeadingLibraries Found;
  std::vector<PreambleStep> Left(Steps.begin(), Steps.end());
  std::multimap<ptrdiff_t, PreambleStep> ByRank;
  std::string In = Folder;
  for (size_t I = 0; I < Left.size() && Left[I].Header.size() > 2;) {
    PreambleStep Step = Left[I++];
    StringRef Name = StringRef(Step.Header).drop_front().drop_back();
    if (!findUserHeader(Step.Header, In, Options).empty()) {
      std::optional<Wrapper> Inner = Wrapper::find(Step, In, Language, Options);
      if (!Inner || Found.Wrappers.size() == MaxDepth)
        break;
      Left = Inner->Includes;
      In = sys::path::parent_path(Inner->Path);
      I = 0;
      Found.Wrappers.push_back(std::move(*Inner));
    } else if (Step.Header[0] == '<' &&
               (isOfCccl(Name) || is_contained(Large, Name))) {
      // Those of CUB and Thrust keep their order, which is that of their
      // kernels in the output.
      ByRank.emplace(isOfCccl(Name) ? -1 : llvm::find(Large, Name) - Large,
                     Step);
    } else if (!mayBePassed(Name)) {
      break;
    }
  }
  for (auto &[Rank, Step] : ByRank)
    Found.Steps.push_back(std::move(Step));
  return Found;
}

} // namespace cuda2ir
