// An inspection as one page. The page is in Page/, and draws itself from the
// JSON report and the listings, which this puts into it.

#include "Report/DiagnosticJson.h"
#include "Report/Inspection.h"
#include "Report/Page.h"

#include <nlohmann/json.hpp>

namespace cuda2ir {

static Json toJson(const std::vector<ListedLine> &Lines) {
  Json All = Json::array();
  for (const ListedLine &Each : Lines)
    All.push_back({Each.Text, Each.Origin});
  return All;
}

static Json toJson(const Listing &Code) {
  Json Origins = Json::array(), Functions = Json::array(),
       Messages = Json::array();
  for (const std::vector<SourceLine> &Chain : Code.Origins) {
    Origins.push_back(Json::array());
    for (const SourceLine &Each : Chain)
      Origins.back().push_back({Each.File, Each.Line});
  }
  for (const auto &[Symbol, F] : Code.Functions)
    Functions.push_back({{"symbol", Symbol},
                         {"ir", toJson(F.Ir)},
                         {"ptx", toJson(F.Ptx)},
                         {"sass", toJson(F.Sass)},
                         {"callees", F.Callees}});
  for (const Diagnostic &Each : Code.Messages)
    Messages.push_back(toJson(Each));
  return {{"origins", Origins},
          {"sources", Code.Sources},
          {"functions", Functions},
          {"demangled", Code.Demangled},
          {"messages", Messages}};
}

std::string formatInspectionsHtml(const std::vector<Inspection> &All) {
  Json Modules = Json::parse(formatInspectionsJson(All))["modules"];
  for (size_t I = 0; I < All.size(); ++I)
    Modules[I]["listing"] = toJson(All[I].Code);
  // With no `<`, nothing in the data can end its script element.
  std::string Data;
  for (char C : Modules.dump(-1, ' ', false, Json::error_handler_t::replace))
    Data += C == '<' ? "\\u003c" : std::string(1, C);

  std::map<std::string, std::string_view> Parts = {{"data", Data}};
  for (const PageFile &Each : pageFiles())
    Parts[Each.Name] = Each.Text;
  // Each `{{NAME}}` of the page stands for a part.
  std::string Page;
  std::string_view Rest = Parts["page.html"];
  for (size_t Open; (Open = Rest.find("{{")) != Rest.npos;) {
    size_t Close = Rest.find("}}");
    Page += Rest.substr(0, Open);
    Page += Parts.at(std::string(Rest.substr(Open + 2, Close - Open - 2)));
    Rest.remove_prefix(Close + 2);
  }
  return Page += Rest;
}

} // namespace cuda2ir
