// Columns of text and bars, for the reports that people read. All is ASCII, so
// that it survives any terminal and any log.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cuda2ir {

using TableRow = std::vector<std::string>;

/// Alignment has an `l` or an `r` for each column. A row may end early, and its
/// last cell then runs on without widening the column.
std::string formatTable(const std::vector<TableRow> &Rows,
                        std::string_view Alignment, std::string_view Indent);

/// `######....` for a share between 0 and 1.
std::string formatBar(double Share, unsigned Width);

std::string formatFixed(double Value, int Decimals);

/// `1 byte`, `2 bytes`
inline std::string counted(uint64_t Count, const std::string &Noun,
                           const char *Plural = "s") {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : Plural);
}

} // namespace cuda2ir
