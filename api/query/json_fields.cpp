#include "api/query/json_fields.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/util/error.hpp"
#include "core/util/json_text.hpp"
#include "core/util/text.hpp"

namespace warpfit::api {
namespace {

// How deep the parser is, counted from the start of a query.
constexpr std::ptrdiff_t k_at_item = 0;
constexpr std::ptrdiff_t k_among_fields = 1;
constexpr std::ptrdiff_t k_in_field_array = 2;

// Flattens queries as the parser meets them, so that a large batch never exists as a tree. Its public
// functions are those of nlohmann::json's SAX interface.
class ItemReader {
 public:
  ItemReader(std::size_t item_depth, const std::function<void(JsonItem&)>& each)
      : m_item_depth(item_depth), m_each(each) {}

  bool null() { return scalar(level() == k_among_fields ? "" : "null"); }
  bool boolean(bool value) { return scalar(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return scalar(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return scalar(std::to_string(value)); }
  // As written, so that 9.0 stays a capability.
  bool number_float(double /*value*/, const std::string& text) { return scalar(text); }
  bool string(std::string& value) { return scalar(value); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) {
    if (level() > k_at_item) {
      fault_in_field();
    }
    return enter();
  }
  bool key(std::string& name) {
    if (level() != k_among_fields || !m_item.fault.empty()) {
      return true;
    }
    if (m_item.fields.size() == k_max_json_keys) {
      m_item.fault = fmt::format("A query can have at most {} keys.", k_max_json_keys);
    } else {
      m_item.fields.push_back({name, ""});
    }
    return true;
  }
  bool end_object() { return leave(); }

  bool start_array(std::size_t /*size*/) {
    if (level() == k_at_item) {
      m_item.fault = k_not_an_object;
    } else if (level() == k_among_fields) {
      append("[");
    } else if (level() > k_among_fields) {
      fault_in_field();
    }
    return enter();
  }
  bool end_array() {
    if (level() == k_in_field_array) {
      append("]");
    }
    return leave();
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const nlohmann::json::exception& error) {
    constexpr std::size_t k_longest_cause = 200;
    // The library's text is "[its own id] the cause; last read: 'the user's bytes'".
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    cause = cause.substr(0, std::min(cause.find("; last read"), k_longest_cause));
    throw InputError("", fmt::format("This is not valid JSON: {}.", cause));
  }

 private:
  static constexpr const char* k_not_an_object =
      R"(A query must be a JSON object, such as {"gpu": "8.6", "block": 256}.)";

  std::ptrdiff_t level() const {
    return static_cast<std::ptrdiff_t>(m_depth) - static_cast<std::ptrdiff_t>(m_item_depth);
  }

  void append(std::string_view text) {
    if (m_item.fault.empty()) {
      m_item.fields.back().value += text;
    }
  }
  void fault_in_field() {
    if (m_item.fault.empty()) {
      m_item.fault_field = m_item.fields.back().name;
      m_item.fault =
          fmt::format("{} must be a number, a string or a flat array.", in_quotes(m_item.fault_field));
    }
  }
  bool scalar(std::string_view text) {
    if (level() == k_at_item) {
      m_item.fault = k_not_an_object;
      finish();
      return true;
    }
    if (level() == k_in_field_array && m_item.fault.empty() && m_item.fields.back().value != "[") {
      append(",");
    }
    append(text);
    return true;
  }
  bool enter() {
    ++m_depth;
    if (m_depth > k_max_json_depth) {
      throw LimitError("", fmt::format("The JSON depth is over the limit of {} levels.", k_max_json_depth));
    }
    return true;
  }
  bool leave() {
    --m_depth;
    if (m_depth == m_item_depth) {
      finish();
    }
    return true;
  }
  void finish() {
    m_each(m_item);
    m_item.fields.clear();
    m_item.fault.clear();
    m_item.fault_field.clear();
  }

  std::size_t m_item_depth;
  const std::function<void(JsonItem&)>& m_each;
  std::size_t m_depth = 0;
  JsonItem m_item;
};

void require_short_gaps(std::string_view text) {
  if (text.size() > k_max_json_gap_bytes && measure_json(text).longest_gap_bytes > k_max_json_gap_bytes) {
    throw LimitError("",
                     fmt::format("The JSON goes on for more than the limit of {} without a key or a string.",
                                 size_text(k_max_json_gap_bytes)));
  }
}

}  // namespace

const Fields& JsonItem::checked() const {
  if (!fault.empty()) {
    throw InputError(fault_field, fault);
  }
  return fields;
}

bool is_json_array(std::string_view text) {
  constexpr std::string_view k_byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(k_byte_order_mark)) {
    text.remove_prefix(k_byte_order_mark.size());
  }
  return trimmed(text).starts_with('[');
}

// The library can only count by parsing, and a batch would then be parsed twice.
std::size_t count_json_items(std::string_view text, std::size_t most) {
  const std::size_t bracket = text.find('[');
  if (bracket == npos || trimmed(text.substr(bracket + 1)).starts_with(']')) {
    return 0;
  }
  std::size_t count = 1;
  std::size_t depth = 1;
  for (std::size_t at = bracket + 1; at < text.size() && depth > 0 && count < most; ++at) {
    const char c = text[at];
    if (c == '"') {
      at = end_of_json_string(text, at);
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 1) {
      ++count;
    }
  }
  return count;
}

void read_json_items(std::string_view text, bool split_array, const std::function<void(JsonItem&)>& each) {
  require_short_gaps(text);
  const std::size_t item_depth = split_array && is_json_array(text) ? 1 : 0;
  ItemReader reader(item_depth, each);
  nlohmann::json::sax_parse(BudgetedIterator(text.data()), BudgetedIterator(text.data() + text.size()),
                            &reader);
}

Fields read_json_fields(std::string_view text) {
  Fields fields;
  read_json_items(text, false, [&](JsonItem& item) { fields = item.checked(); });
  return fields;
}

}  // namespace warpfit::api
