#include "core/util/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/util/utf8.hpp"

namespace warpfit {
namespace {

constexpr std::size_t k_longest_word = 64;

// Edits that turn one word into the other, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  // Of the usual table, only this row and the two above it are needed.
  std::array<std::array<std::size_t, k_longest_word + 1>, 3> rows{};
  for (std::size_t i = 0; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    const auto& two_above = rows[(i + 1) % 3];
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        row[j] = i + j;
        continue;
      }
      if (a[i - 1] == b[j - 1]) {
        row[j] = above[j - 1];
        continue;
      }
      row[j] = 1 + std::min({above[j], row[j - 1], above[j - 1]});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return rows[a.size() % 3][b.size()];
}

// "regs" for "registers", and "shared" for "static-shared".
bool abbreviates(std::string_view word, std::string_view whole) {
  constexpr std::size_t k_shortest = 3;
  if (word.size() < k_shortest) {
    return false;
  }
  return whole.starts_with(word.substr(0, word.size() - 1)) || whole.ends_with(word);
}

}  // namespace

std::string grouped(Int number) {
  std::string digits = std::to_string(number);
  const std::size_t first = digits.find_first_not_of('-');
  for (std::size_t end = digits.size(); end > first + 3; end -= 3) {
    digits.insert(end - 3, 1, ',');
  }
  return digits;
}

std::string counted(Int number, std::string_view noun) {
  return grouped(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  for (const auto& [shift, unit] : {std::pair(30U, " GiB"), std::pair(20U, " MiB"), std::pair(10U, " KiB")}) {
    if (bytes > 0 && bytes % (std::uint64_t{1} << shift) == 0) {
      return std::to_string(bytes >> shift) + unit;
    }
  }
  return counted(static_cast<Int>(std::min<std::uint64_t>(bytes, k_int_max)), "byte");
}

std::string percent(double fraction) {
  const long tenths = std::lround(fraction * 1000);
  std::string text = std::to_string(tenths / 10);
  if (tenths % 10 != 0) {
    text.append(".").append(std::to_string(tenths % 10));
  }
  return text + "%";
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0 && i + 1 == items.size()) {
      text.append(" ").append(conjunction).append(" ");
    } else if (i > 0) {
      text += ", ";
    }
    text += items[i];
  }
  return text;
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) {
      text += separator;
    }
    text += items[i];
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t k_longest = 120;
  std::string shown = printable_within_line(text.substr(0, k_longest));
  if (text.size() > k_longest) {
    shown += "...";
  }
  return "'" + shown + "'";
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (const auto piece = trimmed(text.substr(start, end - start)); !piece.empty()) {
      pieces.push_back(piece);
    }
    start = end + 1;
  }
  return pieces;
}

std::optional<Int> parse_digits(std::string_view text) {
  Int value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || text.front() == '-') {
    return std::nullopt;
  }
  return value;
}

std::optional<std::size_t> closest(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.empty() || word.size() > k_longest_word) {
    return std::nullopt;
  }
  const std::string typed = lower(word);
  std::optional<std::size_t> best;
  std::size_t best_distance = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::string candidate = lower(std::string_view(candidates[i]).substr(0, k_longest_word));
    std::size_t distance = edit_distance(typed, candidate);
    // An abbreviation is as good a hint as a slip of two letters.
    if (abbreviates(typed, candidate)) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < best_distance && distance < typed.size()) {
      best = i;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const auto index = closest(word, candidates);
  if (!index) {
    return {};
  }
  return " Did you mean '" + candidates[*index] + "'?";
}

}  // namespace warpfit
