#include "Report/CiReports.h"

#include "Report/DiagnosticJson.h"
#include "Report/Rules.h"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

namespace fs = std::filesystem;

namespace cuda2ir {
namespace {

/// Relative to the working folder if it is below it, and otherwise absolute.
std::string portablePath(const std::string &Path) {
  std::error_code Ignored;
  auto Real = [&](const std::string &Given) {
    return fs::weakly_canonical(fs::absolute(Given, Ignored), Ignored);
  };
  fs::path Below = Real(Path).lexically_relative(Real("."));
  return Below.empty() || *Below.begin() == ".." ? Real(Path) : Below;
}

std::string uriOf(const std::string &File) {
  std::string Path = portablePath(File);
  std::string Uri = Path.starts_with('/') ? "file://" : "";
  for (unsigned char C : Path)
    if (std::isalnum(C) ||
        std::string_view("/-._~").find(char(C)) != std::string_view::npos)
      Uri += char(C);
    else
      Uri += {'%', "0123456789ABCDEF"[C >> 4], "0123456789ABCDEF"[C & 15]};
  return Uri;
}

Json locationOf(const Diagnostic &Message) {
  const SourcePosition &At = Message.Position;
  Json Location = {{"artifactLocation", {{"uri", uriOf(At.File)}}}};
  if (At.Line) {
    // Our columns count bytes, and SARIF's count characters.
    unsigned Column = std::max(At.Column, 1u);
    for (unsigned char C : Message.SourceLine.substr(0, Column - 1))
      Column -= (C & 0xc0) == 0x80;
    Location["region"] = {{"startLine", At.Line}, {"startColumn", Column}};
  }
  return {{"physicalLocation", Location}};
}

Json resultOf(const Diagnostic &Message) {
  const char *Level =
      Message.Level >= Severity::Warning ? severityName(Message.Level) : "note";
  Json Out = {{"ruleId", Message.Rule.empty() ? "translation" : Message.Rule},
              {"level", Level},
              {"message", {{"text", Message.Message}}}};
  if (!Message.Position.File.empty())
    Out["locations"] = Json::array({locationOf(Message)});
  for (const Diagnostic &Note : Message.Notes) {
    Json Related =
        Note.Position.File.empty() ? Json::object() : locationOf(Note);
    Related["id"] = Out["relatedLocations"].size();
    Related["message"] = {{"text", Note.Message}};
    Out["relatedLocations"].push_back(Related);
  }
  return Out;
}

/// XML can hold neither control characters nor bytes that are not UTF-8.
std::string escapeXml(const std::string &Raw) {
  std::string Text = Json::parse(formatJson(Raw)), Escaped;
  for (size_t I = 0; I < Text.size(); ++I) {
    unsigned char C = Text[I];
    if (Text.compare(I, 3, "\xef\xbf\xbe") == 0 ||
        Text.compare(I, 3, "\xef\xbf\xbf") == 0) {
      Escaped += '?';
      I += 2;
    } else if (C == '&' || C == '<' || C == '>' || C == '"') {
      Escaped += C == '&'   ? "&amp;"
                 : C == '<' ? "&lt;"
                 : C == '>' ? "&gt;"
                            : "&quot;";
    } else {
      Escaped += C < ' ' && C != '\n' && C != '\t' ? '?' : char(C);
    }
  }
  return Escaped;
}

std::string attribute(const char *Name, const std::string &Value) {
  return std::string(" ") + Name + "=\"" + escapeXml(Value) + "\"";
}

} // namespace

std::vector<ReportedCase> casesOf(const CheckReport &Report) {
  std::vector<ReportedCase> Cases;
  for (const CheckedFile &File : Report)
    Cases.push_back({portablePath(File.Path),
                     portablePath(File.Path) + " (" + File.Architecture + ")",
                     File.Messages});
  return Cases;
}

std::vector<ReportedCase> casesOf(const ValidationReport &Report) {
  std::vector<ReportedCase> Cases;
  for (const RunVerdict &Run : Report.Verdicts) {
    bool Skipped = !hasErrors(Run.Findings) && Run.Kind != Verdict::Match &&
                   (Run.Kind == Verdict::Inconclusive || Run.IsInBaseline);
    std::string Name =
        Run.Kernel + (Run.Label.empty() ? "" : " (" + Run.Label + ")");
    Cases.push_back({Run.Source, Name, {}, Skipped});
    if (Run.Kind != Verdict::Match)
      Cases.back().Messages.push_back(
          {Skipped ? Severity::Note : Severity::Error,
           {Run.Source},
           Name + ": " + Run.Message,
           verdictName(Run.Kind)});
    for (const Diagnostic &Finding : Run.Findings)
      Cases.back().Messages.push_back(Finding);
  }
  return Cases;
}

std::string formatSarif(const std::vector<ReportedCase> &Cases) {
  Json Results = Json::array(), Rules = Json::array();
  std::set<std::string> Seen, Used;
  for (const ReportedCase &Case : Cases)
    for (const Diagnostic &Message : Case.Messages) {
      // Each architecture may find the same.
      Json Result = resultOf(Message);
      if (!Seen.insert(formatJson(Result)).second)
        continue;
      Results.push_back(Result);
      if (std::string Name = Result["ruleId"]; Used.insert(Name).second) {
        Rules.push_back({{"id", Name}});
        if (const RuleInfo *Known = findRule(Name))
          Rules.back()["shortDescription"] = {{"text", Known->Summary}};
      }
    }
  Json Run = {{"tool",
               {{"driver",
                 {{"name", "cuda2ir"},
                  {"version", CUDA2IR_VERSION},
                  {"rules", Rules}}}}},
              {"columnKind", "unicodeCodePoints"},
              {"results", Results}};
  return formatJson(
      {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
       {"version", "2.1.0"},
       {"runs", Json::array({Run})}});
}

std::string formatJUnit(const std::string &Suite,
                        const std::vector<ReportedCase> &Cases) {
  std::string Body;
  size_t Failures = 0, Skipped = 0;
  for (const ReportedCase &Case : Cases) {
    std::string Text, Headline;
    for (const Diagnostic &Message : Case.Messages) {
      Text += formatDiagnostic(Message);
      if (Headline.empty() &&
          (Case.Skipped || Message.Level == Severity::Error))
        Headline = Message.Message;
    }
    bool Failed = hasErrors(Case.Messages);
    Failures += Failed;
    Skipped += Case.Skipped;
    Body += "    <testcase" + attribute("classname", Case.Group) +
            attribute("name", Case.Name) + ">";
    if (Failed)
      Body += "<failure" + attribute("message", Headline) + ">" +
              escapeXml(Text) + "</failure>";
    else if (Case.Skipped)
      Body += "<skipped" + attribute("message", Headline) + "/>";
    else if (!Text.empty())
      Body += "<system-out>" + escapeXml(Text) + "</system-out>";
    Body += "</testcase>\n";
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  "
         "<testsuite" +
         attribute("name", Suite) +
         attribute("tests", std::to_string(Cases.size())) +
         attribute("failures", std::to_string(Failures)) +
         attribute("errors", "0") +
         attribute("skipped", std::to_string(Skipped)) + ">\n" + Body +
         "  </testsuite>\n</testsuites>\n";
}

} // namespace cuda2ir
