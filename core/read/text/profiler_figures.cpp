#include "core/read/text/profiler_figures.hpp"

#include <array>
#include <utility>

#include "core/model/launch.hpp"

namespace warpfit::read {
namespace {

constexpr auto k_labels = std::to_array<std::pair<std::string_view, Metric>>({
    {"registers per thread", Metric::registers},
    {"launch__registers_per_thread", Metric::registers},
    {"block size", Metric::block},
    {"launch__block_size", Metric::block},
    {"grid size", Metric::grid},
    {"launch__grid_size", Metric::grid},
    {"cluster size", Metric::cluster},
    {"launch__cluster_size", Metric::cluster},
    {"static shared memory per block", Metric::static_shared},
    {"launch__shared_mem_per_block_static", Metric::static_shared},
    {"dynamic shared memory per block", Metric::dynamic_shared},
    {"launch__shared_mem_per_block_dynamic", Metric::dynamic_shared},
    {"launch__barrier_count", Metric::barriers},
    {"function cache configuration", Metric::cache_config},
    {"launch__func_cache_config", Metric::cache_config},
    {"device__attribute_compute_capability_major", Metric::capability_major},
    {"device__attribute_compute_capability_minor", Metric::capability_minor},
});

Int scale_of(std::string_view unit) {
  Cursor cursor(unit);
  if (cursor.take("ki")) {
    return k_kib;
  }
  if (cursor.take("kb")) {
    return 1000;
  }
  if (cursor.take("mb")) {
    return 1'000'000;
  }
  return 1;
}

bool is_in_number(char c) {
  return is_digit(c) || c == '.' || c == ',' || c == '\'' || c == ' ';
}

bool is_printed_number(std::string_view text) {
  return !text.empty() && is_digit(text.front()) && is_digit(text.back()) &&
         std::ranges::all_of(text, is_in_number);
}

std::size_t count_decimals(std::string_view number, Int scale) {
  const std::size_t mark = number.find_last_of(".,");
  if (mark == npos) {
    return 0;
  }
  // The last mark groups thousands where three digits follow it, unless the unit is itself a thousand.
  const std::size_t after_mark = number.size() - mark - 1;
  return after_mark == 3 && scale == 1 ? 0 : after_mark;
}

// 8.19 is 819 / 100.
struct Fraction {
  Int digits = 0;
  Int divisor = 1;
};

// Nullopt where it is too large to be multiplied by `scale` and rounded.
std::optional<Fraction> parse_fraction(std::string_view number, Int scale) {
  constexpr std::size_t k_most_decimals = 6;
  constexpr Int k_headroom = 32;  // for one more digit, and for rounding up
  std::size_t decimals = count_decimals(number, scale);
  if (decimals > k_most_decimals) {
    number.remove_suffix(decimals - k_most_decimals);
    decimals = k_most_decimals;
  }
  Fraction fraction;
  for (std::size_t i = 0; i < decimals; ++i) {
    fraction.divisor *= 10;
  }
  for (const char c : number) {
    if (fraction.digits > k_int_max / k_headroom / scale) {
      return std::nullopt;
    }
    if (is_digit(c)) {
      fraction.digits = fraction.digits * 10 + (c - '0');
    }
  }
  return fraction;
}

// As opposed to the next word of a sentence.
bool is_unit(std::string_view word) {
  return word.empty() || word.find('/') != npos || word == "byte" || word == "Kbyte" || word == "block";
}

// Whether the two are parts of one number, like 12 288, and not two columns.
bool are_groups_of_digits(std::string_view first, std::string_view second) {
  const bool is_one_blank_apart = second.data() == first.data() + first.size() + 1;
  return is_one_blank_apart && first.size() <= 3 && second.size() >= 3 && first.find_first_of(".,") == npos;
}

// Sizes are nearly always multiples of a power of two, so 49.15 Kbyte is 49,152.
Int roundest(Int value, Int tolerance) {
  for (int unit = 64 * k_kib; unit > 1; unit /= 2) {
    const Int candidate = round_up(std::max<Int>(value - tolerance, 0), unit);
    if (candidate <= value + tolerance) {
      return candidate;
    }
  }
  return value;
}

}  // namespace

std::optional<Metric> take_metric(Cursor& cursor) {
  for (const auto& [label, metric] : k_labels) {
    Cursor ahead = cursor;
    if (ahead.take(label) && !is_word_character(ahead.next())) {
      cursor = ahead;
      return metric;
    }
  }
  return std::nullopt;
}

std::optional<Figure> parse_figure(std::string_view number, std::string_view unit) {
  number = without_blanks(number);
  if (!is_printed_number(number)) {
    return std::nullopt;
  }
  const Int scale = scale_of(unit);
  const auto fraction = parse_fraction(number, scale);
  if (!fraction) {
    return std::nullopt;
  }
  const auto [digits, divisor] = *fraction;
  if (scale == 1 || digits == 0) {
    return digits % divisor == 0 ? std::optional(Figure{digits / divisor}) : std::nullopt;
  }
  // Two decimals are printed, though a spreadsheet drops trailing zeros.
  const Int last_place = scale / std::max<Int>(divisor, 100);
  const Int tolerance = last_place / 2;
  return Figure{roundest(digits * scale / divisor, tolerance), tolerance > 0};
}

std::optional<Figure> parse_value(Metric metric, std::string_view value, std::string_view unit) {
  if (metric != Metric::cache_config) {
    return parse_figure(value, unit);
  }
  Cursor cursor(value);
  cursor.take("cudafunc");
  if (!cursor.take("cacheprefer")) {
    return std::nullopt;
  }
  const auto config = model::find_cache_config(without_blanks(cursor.rest()));
  if (!config) {
    return std::nullopt;
  }
  return Figure{static_cast<Int>(*config)};
}

std::optional<MetricValues> parse_metric_values(Metric metric, std::string_view text) {
  Cursor cursor(text);
  cursor.take(")");  // of "Block Size (launch__block_size)"
  cursor.skip_any(" \t|[");
  if (metric == Metric::cache_config) {
    const MetricValues word{.first = cursor.skip(is_word_character)};
    return parse_value(metric, word.first, "") ? std::optional(word) : std::nullopt;
  }
  const std::string_view unit = cursor.skip([](char c) { return is_letter(c) || c == '/'; });
  cursor.skip_any(" \t|]");
  if (!is_unit(unit)) {
    return std::nullopt;
  }
  const std::string_view numbers = cursor.skip([](char c) { return is_in_number(c) || is_blank(c); });
  const auto values = split(numbers, " \t");
  if (values.empty()) {
    return std::nullopt;
  }
  if (values.size() == 1 || are_groups_of_digits(values[0], values[1])) {
    return MetricValues{unit, without_blanks(numbers)};
  }
  return MetricValues{unit, values[0], values[0] != values[1]};
}

std::optional<model::Dim3> take_shape(Cursor& cursor) {
  Cursor ahead = cursor;
  const auto take_after = [&](std::string_view mark) {
    return ahead.take(mark) ? ahead.take_number() : std::nullopt;
  };
  const auto x = take_after("(");
  const auto y = take_after(",");
  const auto z = take_after(",");
  if (!x || !y || !z || !ahead.take(")")) {
    return std::nullopt;
  }
  cursor = ahead;
  return model::Dim3{*x, *y, *z};
}

void split_cells(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.assign(1, "");
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && quoted && line.substr(at + 1).starts_with('"')) {
      cells.back() += '"';  // it is written twice
      ++at;
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[at];
    }
  }
}

}  // namespace warpfit::read
