// Only device code is translated, so an error in host code need not stop us:
// the host compiler may well accept that code, as GCC does its own built-ins.
//
// Clang drops what it cannot analyse, though. Such an error is passed over only
// if nothing that was dropped can define, instantiate or be used by device
// code.

#ifndef CUDA2IR_FRONTEND_DIALECT_HOSTERRORS_H
#define CUDA2IR_FRONTEND_DIALECT_HOSTERRORS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace cuda2ir {

class ArchDependence;
class MessageCollector;
class Repairs;

inline constexpr const char *HostErrorRule = "-Whost-error";

/// At the end of a parse that has no repair left to try, turns its errors into
/// warnings if all are harmless. The parse must have no precompiled header but
/// the prelude.
std::unique_ptr<clang::ASTConsumer>
createHostErrorConsumer(Repairs &Fixes, MessageCollector &Collector,
                        ArchDependence &Arch);

} // namespace cuda2ir

#endif
