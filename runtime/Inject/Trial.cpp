#include "Inject/Trial.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace cuda2ir {

Result<int> openTrialSocket(const std::filesystem::path &Folder,
                            bool AsServer) {
  // Through a descriptor, since the folder's path may be too long for a socket.
  int Directory = ::open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  sockaddr_un Address = {AF_UNIX, {}};
  std::snprintf(Address.sun_path, sizeof Address.sun_path,
                "/proc/self/fd/%d/trials", Directory);
  const auto *Name = reinterpret_cast<const sockaddr *>(&Address);
  int Socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool Opened = AsServer ? ::bind(Socket, Name, sizeof Address) == 0 &&
                               ::listen(Socket, SOMAXCONN) == 0
                         : ::connect(Socket, Name, sizeof Address) == 0;
  int Error = errno;
  ::close(Directory);
  if (Opened)
    return Socket;
  ::close(Socket);
  return unavailable("cannot open a socket in '" + Folder.string() +
                     "': " + std::strerror(Error));
}

Result<TrialAnswer> askForTrial(const std::filesystem::path &Folder,
                                const TrialRequest &Request) {
  CUDA2IR_TRY_VALUE(Socket, openTrialSocket(Folder, /*AsServer=*/false));
  Channel Line(Socket);
  Line.send(Request);
  TrialAnswer Answer = Line.receive<TrialAnswer>();
  if (Line.state() != Channel::Open)
    return TrialAnswer{TrialAnswer::Unclear, "its trial was cut short"};
  return Answer;
}

} // namespace cuda2ir
