#include "Inject/Trial.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace cuda2ir {
namespace {

// Both ends are of one build and on one machine, so values travel as their
// bytes.
struct Sender {
  Channel &Line;
  template <class T> void operator()(const T &Value) {
    static_assert(std::is_trivially_copyable_v<T>);
    Line.sendText({reinterpret_cast<const char *>(&Value), sizeof Value});
  }
  void operator()(const std::string &Text) { Line.sendText(Text); }
  template <class T> void operator()(const std::vector<T> &Items) {
    Line.sendNumber(Items.size());
    for (const T &Item : Items)
      (*this)(Item);
  }
};

struct Receiver {
  Channel &Line;
  template <class T> void operator()(T &Value) {
    Line.receiveText().copy(reinterpret_cast<char *>(&Value), sizeof Value);
  }
  void operator()(std::string &Text) { Text = Line.receiveText(); }
  template <class T> void operator()(std::vector<T> &Items) {
    Items.resize(Line.receiveNumber());
    for (T &Item : Items)
      (*this)(Item);
  }
};

void transfer(auto Move, auto &R) {
  [&](auto &...Fields) {
    (Move(Fields), ...);
  }(R.Module, R.Kernel, R.OriginalSymbol, R.OriginalCubin, R.Gpu, R.StackBytes,
    R.Seconds, R.Config, R.Attributes, R.Settings, R.Arguments, R.Variables,
    R.Memory.Handle, R.Memory.Regions);
}

} // namespace

void sendRequest(Channel &Line, const TrialRequest &Request) {
  transfer(Sender{Line}, Request);
}

TrialRequest receiveRequest(Channel &Line) {
  TrialRequest Request;
  transfer(Receiver{Line}, Request);
  return Request;
}

void sendAnswer(Channel &Line, const TrialAnswer &Answer) {
  Line.sendNumber(Answer.Kind);
  Line.sendText(Answer.Message);
}

TrialAnswer receiveAnswer(Channel &Line) {
  return {TrialAnswer::KindType(Line.receiveNumber()), Line.receiveText()};
}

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
  sendRequest(Line, Request);
  TrialAnswer Answer = receiveAnswer(Line);
  if (Line.state() != Channel::Open)
    return TrialAnswer{TrialAnswer::Unclear, "its trial was cut short"};
  return Answer;
}

} // namespace cuda2ir
