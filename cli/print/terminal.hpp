#pragma once

// Standard output for people: colour, paragraphs and tables, for the other files of this folder. Text from a
// user's file reaches it only through wrapped(), Table or printable(), which keep control characters off the
// terminal and commands out of a CI log.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/print/streams.hpp"
#include "core/model/gpu.hpp"
#include "core/util/text.hpp"

namespace warpfit::cli {

enum class Style { plain, bold, dim, good, bad, warning };

// Colour only on a terminal, and never with NO_COLOR set.
std::string styled(Style style, std::string_view text);

// Columns of the terminal, or 0 where the output is not one.
std::size_t terminal_width();

// One paragraph that starts with `prefix` and hangs from it, ending in a newline. Only a terminal gets line
// breaks, so that a pipe can search for a sentence.
std::string wrapped(std::string_view text, std::string_view prefix = "", Style style = Style::plain);

// After an empty line, where there are any.
void print_notes(const std::vector<model::Note>& notes);

// A number in a table, or "?".
inline std::string figure_cell(std::optional<Int> number) {
  return number ? grouped(*number) : "?";
}

// Columns as wide as their widest cell, two spaces apart.
class Table {
 public:
  // A heading that starts with '>' is set, with its column, to the right.
  explicit Table(const std::vector<std::string>& headings);

  void add(const std::vector<std::string>& cells, Style style = Style::plain);
  void print() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Style style;
  };
  std::vector<Row> m_rows;
  std::vector<std::size_t> m_widths;
  std::vector<bool> m_right;
};

}  // namespace warpfit::cli
