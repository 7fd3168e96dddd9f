// Keeps the machine code of the program's own kernels as it is loaded, since
// the driver will not give it back and a trial may have to run it.

#pragma once

#include "Inject/Job.h"

#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace cuda2ir {

class Cubins {
public:
  explicit Cubins(const ProgramJob &Job);

  /// Copies it only if it holds one of the job's kernels.
  void add(std::string_view Cubin);
  /// Empty if none was seen to hold that kernel.
  std::string find(const std::string &Symbol);

private:
  std::set<std::string> Wanted; ///< Comparable names.
  std::mutex Lock;
  std::map<std::string, std::shared_ptr<const std::string>> BySymbol;
};

} // namespace cuda2ir
