#include "Report/InstallationReport.h"

#include "Report/DiagnosticJson.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

std::string formatComponents(const std::vector<Component> &All,
                             const std::string &Format) {
  std::string Text;
  Json List = Json::array();
  for (const Component &Part : All) {
    bool Missing = Part.Found.empty();
    List.push_back({{"name", Part.Name},
                    {"required", Part.Required},
                    {"found", !Missing},
                    {"detail", Missing ? Part.Advice : Part.Found}});
    std::string Label = Part.Name;
    Label.resize(15, ' ');
    Text += Label + (Missing ? "missing: " + Part.Advice : Part.Found) + "\n";
  }
  return Format == "json" ? formatJson({{"version", 1}, {"components", List}})
                          : Text;
}

std::string formatCacheUsage(const CacheUsage &Cache,
                             const std::string &Format) {
  if (Format == "json")
    return formatJson({{"version", 1},
                       {"folder", Cache.Folder},
                       {"entries", Cache.Entries},
                       {"bytes", Cache.Bytes},
                       {"limit_bytes", Cache.Limit}});
  return "folder   " + Cache.Folder + "\nentries  " +
         std::to_string(Cache.Entries) + "\nsize     " +
         std::to_string(Cache.Bytes >> 20) + " of " +
         std::to_string(Cache.Limit >> 20) + " MiB\n";
}

} // namespace cuda2ir
