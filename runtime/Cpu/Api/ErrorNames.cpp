// cudaGetErrorName and cudaGetErrorString.

#include "Cpu/Api/Call.h"

#include <map>
#include <string_view>
#include <utility>

using namespace cuda2ir::cpu;

namespace {

/// The compiler spells the enumerator in the function's name, so the names are
/// those of the toolkit that we are built with.
template <cudaError_t Error> constexpr const char *spelled() {
  return __PRETTY_FUNCTION__;
}

struct ErrorNames : std::map<int, std::string> {
  ErrorNames() { add(std::make_integer_sequence<int, cudaErrorUnknown + 1>()); }

  template <int... Codes> void add(std::integer_sequence<int, Codes...>) {
    static constexpr const char *Texts[] = {spelled<cudaError_t(Codes)>()...};
    for (int Code = 0; std::string_view Text : Texts) {
      Text.remove_prefix(Text.find("= ") + 2);
      if (Text.starts_with("cuda"))
        emplace(Code, Text.substr(0, Text.find_first_of(";]")));
      ++Code;
    }
  }
};

/// For the errors that we return. Programs print and compare these.
constexpr std::pair<cudaError_t, const char *> Descriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchTimeout, "the launch timed out and was terminated"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorCooperativeLaunchTooLarge,
     "too many blocks in cooperative launch"},
    {cudaErrorNotPermitted, "operation not permitted"},
    {cudaErrorNotSupported, "operation not supported"},
};

} // namespace

const char *cudaGetErrorName(cudaError_t Error) {
  auto &Names = lasting<ErrorNames>();
  auto Found = Names.find(Error);
  return Found == Names.end() ? "unrecognized error code"
                              : Found->second.c_str();
}

const char *cudaGetErrorString(cudaError_t Error) {
  for (auto [Code, Text] : Descriptions)
    if (Code == Error)
      return Text;
  return cudaGetErrorName(Error);
}
