#include "core/read/source/expression.hpp"

#include <charconv>

#include "core/read/text/cursor.hpp"

namespace warpfit::read {
namespace {

using Value = std::optional<Int>;

constexpr std::size_t k_longest_expression = 256;  // which also bounds the recursion
constexpr int k_value_bits = 40;
constexpr Int k_largest_value = Int{1} << k_value_bits;

constexpr std::pair<std::string_view, int> k_type_sizes[] = {
    {"char", 1},    {"unsigned char", 1}, {"int8_t", 1}, {"uint8_t", 1},  {"short", 2},
    {"half", 2},    {"__half", 2},        {"int", 4},    {"unsigned", 4}, {"unsigned int", 4},
    {"int32_t", 4}, {"uint32_t", 4},      {"float", 4},  {"double", 8},   {"long long", 8},
    {"int64_t", 8}, {"uint64_t", 8},      {"float2", 8}, {"float4", 16},  {"int4", 16},
    {"double2", 16}};

Value in_range(Int value) {
  if (value < 0 || value > k_largest_value) {
    return std::nullopt;
  }
  return value;
}

enum class Operator { shift_left, shift_right, add, subtract, multiply, divide };

Value calculate(Int left, Operator operation, Value right) {
  if (!right) {
    return std::nullopt;
  }
  switch (operation) {
    case Operator::shift_left:
      return *right <= k_value_bits ? in_range(saturating_product(left, Int{1} << *right)) : std::nullopt;
    case Operator::shift_right: return *right <= k_value_bits ? in_range(left >> *right) : std::nullopt;
    case Operator::add: return in_range(left + *right);
    case Operator::subtract: return in_range(left - *right);
    case Operator::multiply: return in_range(saturating_product(left, *right));
    case Operator::divide: return *right != 0 ? in_range(left / *right) : std::nullopt;
  }
  return std::nullopt;
}

// 16, 16ul, 0x10 or 020.
Value literal_value(std::string_view word) {
  std::string_view digits = word.substr(0, word.find_last_not_of("uUlL") + 1);
  int base = 10;
  if (digits.starts_with("0x")) {
    base = 16;
    digits.remove_prefix(2);
  } else if (digits.starts_with('0')) {
    base = 8;
  }
  Int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    return std::nullopt;
  }
  return in_range(value);
}

// Recursive descent, with one function for each level of precedence.
class ExpressionParser {
 public:
  using Calculate = Value (*)(Int, Operator, Value);

  ExpressionParser(std::string_view text, const Names& names, Calculate apply)
      : m_cursor(text), m_names(names), m_apply(apply) {}

  Value whole() {
    const Value value = shift();
    return m_cursor.at_end() ? value : std::nullopt;
  }

 private:
  Value shift() {
    const Value left = sum();
    if (left && m_cursor.take("<<")) {
      return m_apply(*left, Operator::shift_left, sum());
    }
    if (left && m_cursor.take(">>")) {
      return m_apply(*left, Operator::shift_right, sum());
    }
    return left;
  }

  Value sum() {
    Value left = product();
    while (left) {
      if (m_cursor.take("+")) {
        left = m_apply(*left, Operator::add, product());
      } else if (m_cursor.take("-")) {
        left = m_apply(*left, Operator::subtract, product());
      } else {
        break;
      }
    }
    return left;
  }

  Value product() {
    Value left = term();
    while (left) {
      if (m_cursor.take("*")) {
        left = m_apply(*left, Operator::multiply, term());
      } else if (m_cursor.take("/")) {
        left = m_apply(*left, Operator::divide, term());
      } else {
        break;
      }
    }
    return left;
  }

  Value term() {
    if (m_cursor.take("(")) {
      const Value value = shift();
      return m_cursor.take(")") ? value : std::nullopt;
    }
    if (m_cursor.take("sizeof (")) {
      return size_of_type();
    }
    m_cursor.skip_blanks();
    const std::string_view word = m_cursor.skip(is_word_character);
    if (!word.empty() && is_digit(word.front())) {
      return literal_value(word);
    }
    return named(word);
  }

  Value size_of_type() {
    const std::string_view type = without_blanks(m_cursor.skip([](char c) { return c != ')'; }));
    if (!m_cursor.take(")")) {
      return std::nullopt;
    }
    for (const auto& [name, bytes] : k_type_sizes) {
      if (name == type) {
        return bytes;
      }
    }
    return std::nullopt;
  }

  Value named(std::string_view word) {
    const auto found = m_names.find(word);
    if (found == m_names.end() || !found->second) {
      return std::nullopt;
    }
    const model::Dim3& shape = *found->second;
    if (m_cursor.take(".y")) {
      return shape.y;
    }
    if (m_cursor.take(".z")) {
      return shape.z;
    }
    if (m_cursor.take(".x") || shape.is_linear()) {
      return shape.x;
    }
    return std::nullopt;
  }

  Cursor m_cursor;
  const Names& m_names;
  Calculate m_apply;
};

}  // namespace

std::optional<Int> evaluate_expression(std::string_view text, const Names& names) {
  if (text.size() > k_longest_expression) {
    return std::nullopt;
  }
  return ExpressionParser(text, names, calculate).whole();
}

bool is_expression(std::string_view text, const Names& names) {
  const auto keep_right = [](Int /*left*/, Operator /*operation*/, Value right) { return right; };
  return text.size() <= k_longest_expression && ExpressionParser(text, names, keep_right).whole();
}

}  // namespace warpfit::read
