#include "core/read/text/names.hpp"

#include "core/read/text/cursor.hpp"
#include "core/read/text/statement.hpp"

namespace warpfit::read {
namespace {

// A demangled name has spaces, so it runs to whatever is known to follow a name.
std::size_t bare_length(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == npos) {
    return text.size();
  }
  if (text.starts_with("_Z") || text.find_first_of("(<") == npos) {
    return space;
  }
  std::size_t end = text.size();
  for (const std::string_view next : {" for sm", " for 'sm", " ptxas ", " nvlink ", " (target:"}) {
    end = std::min(end, text.find(next));
  }
  const std::size_t bracket = text.substr(0, end).find_last_of(")]>");
  return bracket == npos ? end : bracket + 1;
}

// A demangled name can hold quotes itself, as in 'lambda'(int) or (char)'a'.
bool ends_name(std::string_view from_quote) {
  const std::string_view after = from_quote.substr(1);
  if (after.empty()) {
    return true;
  }
  if (after.front() == ':') {
    return !from_quote.starts_with("'::");
  }
  return is_blank(after.front()) || is_quote(after.front()) || after.starts_with("for");
}

std::size_t closing_quote(std::string_view text, char opening) {
  const bool closes_with_apostrophe = opening == '`' && text.find('`') == npos;  // `name'
  const char quote = closes_with_apostrophe ? '\'' : opening;
  for (std::size_t at = text.find(quote); at != npos; at = text.find(quote, at + 1)) {
    if (ends_name(text.substr(at))) {
      return at;
    }
  }
  return npos;
}

std::optional<model::Target> target_after_name(std::string_view text, bool quoted) {
  Cursor cursor(text);
  cursor.skip_any("'\"`: ");
  if (!cursor.take("for") && !cursor.take("(target:")) {
    return std::nullopt;
  }
  cursor.skip_any("'\"` ");
  const auto target = cursor.take_target();
  // Without its closing quote, sm_12 may be what is left of sm_120.
  if (quoted && cursor.at_end()) {
    return std::nullopt;
  }
  return target;
}

// Mangled, perhaps with its first underscore lost, or demangled.
bool is_cpp_name(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with('Z') || name.find('(') != npos;
}

}  // namespace

NamedFunction parse_function(std::string_view text) {
  text = without_blanks(text);
  NamedFunction result;
  result.quoted = !text.empty() && is_quote(text.front());
  std::size_t length = 0;
  if (result.quoted) {
    const char opening = text.front();
    text.remove_prefix(1);
    length = closing_quote(text, opening);
    result.cut_off = length == npos;
  } else {
    length = bare_length(text);
  }
  result.name = text.substr(0, std::min(length, k_max_log_name_bytes));
  while (result.name.ends_with(':') || result.name.ends_with('.') || result.name.ends_with('"')) {
    result.name.remove_suffix(1);
  }
  if (!result.cut_off) {
    result.target = target_after_name(text.substr(length), result.quoted);
  }
  return result;
}

bool is_same_name(std::string_view a, std::string_view b) {
  if (a == b) {
    return true;
  }
  // Markdown cannot have eaten so much. Without this, each short line could have a long name read again.
  constexpr std::size_t k_few_characters = 16;
  if (a.size() > 2 * b.size() + k_few_characters) {
    return false;
  }
  // Plain C names such as add and add_ may well be two functions.
  if (!is_cpp_name(a)) {
    return false;
  }
  Cursor left(a);
  Cursor right(b);
  while (true) {
    left.skip_any("_* ");
    right.skip_any("_* ");
    if (left.rest().empty() || left.next() != right.next()) {
      return left.rest().empty() && right.rest().empty();
    }
    left = Cursor(left.rest().substr(1));
    right = Cursor(right.rest().substr(1));
  }
}

}  // namespace warpfit::read
