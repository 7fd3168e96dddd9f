#include "Report/Chart.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "Support/Assert.h"

namespace cuda2ir {

std::string formatTable(const std::vector<TableRow> &Rows,
                        std::string_view Alignment, std::string_view Indent) {
  auto RunsOn = [&](const TableRow &Row, size_t Column) {
    return Column + 1 == Row.size() && Row.size() < Alignment.size();
  };
  std::vector<size_t> Widths(Alignment.size());
  for (const TableRow &Row : Rows) {
    assert(Row.size() <= Alignment.size() && "a column has no alignment");
    for (size_t I = 0; I < Row.size(); ++I)
      if (!RunsOn(Row, I))
        Widths[I] = std::max(Widths[I], Row[I].size());
  }

  std::string Text;
  for (const TableRow &Row : Rows) {
    std::string Line(Indent);
    for (size_t I = 0; I < Row.size(); ++I) {
      std::string Padding(RunsOn(Row, I) ? 0 : Widths[I] - Row[I].size(), ' ');
      Line +=
          (Alignment[I] == 'r' ? Padding + Row[I] : Row[I] + Padding) + "  ";
    }
    Text += Line.substr(0, Line.find_last_not_of(' ') + 1) + "\n";
  }
  return Text;
}

std::string formatBar(double Share, unsigned Width) {
  long Filled = Share > 0 ? std::lround(std::min(Share, 1.0) * Width) : 0;
  return std::string(Filled, '#') + std::string(Width - Filled, '.');
}

std::string formatFixed(double Value, int Decimals) {
  char Text[64];
  std::snprintf(Text, sizeof Text, "%.*f", Decimals, Value);
  return Text;
}

} // namespace cuda2ir
