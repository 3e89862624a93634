#include "core/read/trace/json_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "core/read/bytes.hpp"
#include "core/util/decode.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

// A file's text in UTF-8, as the parser's input.
class StreamedText {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    explicit Iterator(StreamedText& text) : m_text(&text) {}

    const char& operator*() const { return m_text->m_piece[m_text->m_at]; }
    // The parser compares only with the end.
    bool operator==(const Iterator& /*end*/) const { return m_text->is_at_end(); }
    Iterator& operator++() {
      ++m_text->m_at;
      return *this;
    }

   private:
    StreamedText* m_text;
  };

  StreamedText(Source& source, const Collector& collector) : m_source(source), m_collector(collector) {}

  // The parser holds all that it has read since the last string or number.
  void note_value() { m_bytes_since_value = 0; }

  // Why the parser, which stopped at `byte`, could not go on.
  std::string fault_at(std::size_t byte) const {
    if (!m_has_ended || m_at < m_piece.size()) {
      return fmt::format("it is not JSON from byte {} on", grouped(static_cast<Int>(byte)));
    }
    return m_damage.value_or("it is cut short");
  }

  // Of the compression, which may show only after the whole text.
  const std::optional<std::string>& damage() const { return m_damage; }

 private:
  bool is_at_end() {
    while (m_at == m_piece.size() && !m_has_ended) {
      read_piece();
    }
    return m_at == m_piece.size();
  }

  std::string_view next_bytes() {
    // A piece that meets damage is lost as a whole, so pieces are small.
    constexpr std::size_t k_small_piece_bytes = std::size_t{16} << 10U;
    try {
      return m_source.next(k_small_piece_bytes);
    } catch (const Damage& damage) {
      m_damage = damage.what();
      return {};
    }
  }

  void read_piece() {
    constexpr std::size_t k_longest_value_bytes = std::size_t{8} << 20U;
    check_budget();
    if (m_bytes_since_value > k_longest_value_bytes) {
      throw Damage(fmt::format("a value is longer than {}", size_text(k_longest_value_bytes)));
    }
    const std::string_view bytes = next_bytes();
    m_has_ended = bytes.empty();
    m_piece = m_has_ended ? m_decoder.finish() : m_decoder.feed(bytes);
    // PyTorch writes the names that a program gives its steps as they are, with tabs and line breaks.
    for (char& c : m_piece) {
      c = static_cast<char>(std::max<unsigned char>(static_cast<unsigned char>(c), ' '));
    }
    m_at = 0;
    m_bytes_since_value += m_piece.size();
    m_done_bytes += bytes.size();
    m_collector.report({m_source.name(), m_done_bytes, m_source.size()});
  }

  Source& m_source;
  const Collector& m_collector;
  Decoder m_decoder;
  std::string m_piece;
  std::size_t m_at = 0;
  std::size_t m_bytes_since_value = 0;
  std::uint64_t m_done_bytes = 0;
  bool m_has_ended = false;
  std::optional<std::string> m_damage;
};

// The handler of nlohmann's SAX interface, which fixes the public names.
class RecordParser {
 public:
  RecordParser(StreamedText& text, std::span<const std::string_view> wanted_keys, const RecordHandler& handle)
      : m_text(text), m_wanted_keys(wanted_keys), m_handle(handle) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool binary(const Json::binary_t& /*value*/) { return true; }
  bool number_integer(Json::number_integer_t value) { return keep(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return keep(value); }
  bool number_float(double value, const std::string& /*text*/) { return keep(value); }
  bool string(const std::string& value) { return keep(value); }

  bool key(const std::string& name) {
    m_text.note_value();
    switch (m_levels.back()) {
      case Level::top: m_list = name; break;
      case Level::record:
      case Level::arguments: m_key = name; break;
      default: break;
    }
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (m_levels.empty()) {
      return enter(Level::top);
    }
    if (m_levels.back() == Level::list) {
      m_record.clear();
      return enter(Level::record);
    }
    if (m_levels.back() == Level::record && m_key == "args") {
      m_record["args"] = Json::object();
      return enter(Level::arguments);
    }
    return enter(Level::other);
  }

  bool start_array(std::size_t /*size*/) {
    if (m_levels.empty() || m_levels.back() == Level::top) {
      return enter(Level::list);
    }
    Json* place = wanted_member();
    if (place == nullptr) {
      return enter(Level::other);
    }
    *place = Json::array();
    m_values = place;
    return enter(Level::values);
  }

  bool end_object() {
    if (m_levels.back() == Level::record) {
      m_handle(m_list, m_record);
    }
    return end_array();
  }

  bool end_array() {
    m_levels.pop_back();
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& /*error*/) {
    throw Damage(m_text.fault_at(byte));
  }

 private:
  enum class Level : std::uint8_t { top, list, record, arguments, values, other };

  bool enter(Level level) {
    constexpr std::size_t k_deepest_level = 1000;
    if (m_levels.size() == k_deepest_level) {
      throw Damage("it nests too deeply");
    }
    m_levels.push_back(level);
    return true;
  }

  // Where the value that comes now belongs; null where it is not wanted.
  Json* wanted_member() {
    const bool is_member = m_levels.back() == Level::record || m_levels.back() == Level::arguments;
    if (!is_member || std::ranges::find(m_wanted_keys, m_key) == m_wanted_keys.end()) {
      return nullptr;
    }
    Json& object = m_levels.back() == Level::record ? m_record : m_record["args"];
    return &object[m_key];
  }

  template <typename Value>
  bool keep(const Value& value) {
    constexpr std::size_t k_most_values = 4;
    m_text.note_value();
    if (m_levels.empty()) {
      return true;
    }
    if (Json* place = wanted_member()) {
      *place = value;
    } else if (m_levels.back() == Level::values && m_values->size() < k_most_values) {
      m_values->push_back(value);
    }
    return true;
  }

  StreamedText& m_text;
  std::span<const std::string_view> m_wanted_keys;
  const RecordHandler& m_handle;
  std::vector<Level> m_levels;
  std::string m_list;
  std::string m_key;
  Json m_record = Json::object();
  Json* m_values = nullptr;  // the list in m_record that is being filled
};

}  // namespace

void read_json_records(const InputFile& file, const Collector& collector,
                       std::span<const std::string_view> wanted_keys, const RecordHandler& handle) {
  StreamedText text(file.source, collector);
  RecordParser parser(text, wanted_keys, handle);
  Json::sax_parse(StreamedText::Iterator(text), StreamedText::Iterator(text), &parser);
  if (text.damage()) {
    throw Damage(*text.damage());
  }
}

}  // namespace warpfit::read
