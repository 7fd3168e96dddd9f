#include "Support/InputFiles.h"

#include "Support/Files.h"

#include <map>
#include <optional>
#include <set>
#include <sys/stat.h>

namespace cuda2ir {

using Identity = std::pair<dev_t, ino_t>;

static std::vector<std::string> Noted;

/// Writing to a terminal or a pipe that is also read destroys nothing.
static std::optional<Identity> identify(const char *Path) {
  struct stat Info;
  if (::stat(Path, &Info) != 0 || !S_ISREG(Info.st_mode))
    return std::nullopt;
  return Identity(Info.st_dev, Info.st_ino);
}

void noteInput(const std::filesystem::path &Path) {
  static std::set<std::string> Seen;
  if (Seen.insert(Path).second)
    Noted.push_back(Path);
}

const std::vector<std::string> &notedInputs() { return Noted; }

const Result<std::string> &readStandardInput() {
  static const Result<std::string> Text = readFile("/dev/stdin");
  return Text;
}

Status refuseOverwriting(const std::filesystem::path &Path) {
  std::optional<Identity> Target = identify(Path.c_str());
  if (!Target)
    return success();
  // The index is built on demand, since most outputs are new files.
  static std::map<Identity, size_t> Index;
  static size_t Indexed = 0;
  for (; Indexed < Noted.size(); ++Indexed)
    if (std::optional<Identity> Input = identify(Noted[Indexed].c_str()))
      Index[*Input] = Indexed;
  // The inode of a deleted input may have been reused, so look again.
  auto Found = Index.find(*Target);
  if (Found != Index.end() && identify(Noted[Found->second].c_str()) == Target)
    return usageError("the output '" + Path.string() + "' is also an input");
  return success();
}

} // namespace cuda2ir
