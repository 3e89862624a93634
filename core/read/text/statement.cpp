#include "core/read/text/statement.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "core/read/text/cursor.hpp"

namespace warpfit::read {
namespace {

struct Wording {
  std::string_view text;
  Phrase phrase;
  bool (*fits)(Cursor after) = nullptr;  // for words that are common elsewhere
};

bool number_follows(Cursor after) {
  return after.take_number().has_value();
}

bool registers_follow(Cursor after) {
  return after.take_number() && after.take("reg");
}

bool word_ends(Cursor after) {
  return !is_word_character(after.next());
}

bool blank_follows(Cursor after) {
  return after.at_end() || is_blank(after.next());
}

// With its spaces, as opposed to a compiler's -arch=sm_80.
bool spaced_target_follows(Cursor after) {
  return is_blank(after.next()) && after.take("= sm");
}

bool device_number_follows(Cursor after) {
  return after.take_number() && after.take(":");
}

bool capability_follows(Cursor after) {
  return after.take_number() && after.take(", cc");
}

bool stream_follows(Cursor after) {
  return after.take_number() && after.take(", stream");
}

// A command line, as opposed to one of the tool's messages.
bool options_follow(Cursor after) {
  after.take(".exe");
  after.take("\"");
  return is_blank(after.next()) && !after.take("info") && !after.take("warning") && !after.take("error") &&
         !after.take("fatal") && !after.take(":");
}

// Where two start alike, the first that fits wins.
constexpr auto k_wordings = std::to_array<Wording>({
    {"compiling entry function", Phrase::entry},
    {"function properties for", Phrase::properties},
    {"bytes stack frame", Phrase::frame},
    {"used", Phrase::used, registers_follow},
    {"stack size for entry function", Phrase::unbounded_stack},
    {"nvcc", Phrase::compiler_command, options_follow},
    {"nvlink", Phrase::linker_command, options_follow},
    {"fatbin elf code", Phrase::fatbin_elf},
    {"fatbin ptx code", Phrase::fatbin_ptx},
    {"arch", Phrase::arch, spaced_target_follows},
    {"code version = [", Phrase::code_version},
    {"ptxasoptions =", Phrase::ptxas_options},
    {"resource usage:", Phrase::resource_usage},
    {"function cache configuration", Phrase::metric},
    {"function", Phrase::function, blank_follows},
    {"reg:", Phrase::resources, number_follows},
    {"device", Phrase::device, device_number_follows},
    {"device", Phrase::summary_gpu, capability_follows},
    {"device__attribute_compute_capability_", Phrase::metric},
    {"cuda capability", Phrase::capability},
    {"major revision number", Phrase::capability},
    {"minor revision number", Phrase::capability},
    {"cuda driver version", Phrase::driver_version},
    {"multiprocessors", Phrase::multiprocessors},
    {"context", Phrase::launch_header, stream_follows},
    {"invocations", Phrase::launch_header, number_follows},
    {"registers per thread", Phrase::metric},
    {"block size", Phrase::metric},
    {"grid size", Phrase::metric},
    {"cluster size", Phrase::metric},
    {"static shared memory per block", Phrase::metric},
    {"dynamic shared memory per block", Phrase::metric},
    {"launch__", Phrase::metric},
    {"kernel name", Phrase::csv_header, word_ends},
});

// Bit N stands for k_wordings[N].
using WordingSet = std::uint64_t;
static_assert(k_wordings.size() <= std::numeric_limits<WordingSet>::digits);

// Most lines of a build's log hold no phrase, and trying each wording at each word would be most of the work.
// So words are first sifted by their first letters: for each of those, the wordings that have a byte there.
constexpr std::size_t k_sifted_letters = 3;
constexpr auto k_wordings_by_letter = [] {
  std::array<std::array<WordingSet, 256>, k_sifted_letters> table{};
  for (std::size_t i = 0; i < k_wordings.size(); ++i) {
    for (std::size_t position = 0; position < table.size(); ++position) {
      const auto letter = static_cast<unsigned char>(k_wordings[i].text[position]);
      table[position][letter] |= WordingSet{1} << i;
      table[position][letter - 'a' + 'A'] |= WordingSet{1} << i;
    }
  }
  return table;
}();

struct LikelyWord {
  std::size_t at = 0;
  WordingSet candidates = 0;
};

// The next word from `from` on that starts like a wording.
std::optional<LikelyWord> next_likely_word(std::string_view line, std::size_t from) {
  // The wordings that start with the last byte, and with the last two.
  WordingSet after_one = 0;
  WordingSet after_two = 0;
  for (std::size_t at = from; at < line.size(); ++at) {
    const auto byte = static_cast<unsigned char>(line[at]);
    if (const WordingSet after_three = after_two & k_wordings_by_letter[2][byte]; after_three != 0) {
      const std::size_t start = at + 1 - k_sifted_letters;
      if (start == 0 || !is_word_character(line[start - 1])) {
        return LikelyWord{start, after_three};
      }
    }
    after_two = after_one & k_wordings_by_letter[1][byte];
    after_one = k_wordings_by_letter[0][byte];
  }
  return std::nullopt;
}

// The first of the candidates that the text goes on with.
std::optional<Phrase> take_phrase(Cursor& cursor, WordingSet candidates) {
  while (candidates != 0) {
    const auto index = static_cast<std::size_t>(std::countr_zero(candidates));
    candidates &= ~(WordingSet{1} << index);
    const Wording& wording = k_wordings[index];
    Cursor after = cursor;
    if (after.take(wording.text) && (wording.fits == nullptr || wording.fits(after))) {
      cursor = after;
      return wording.phrase;
    }
  }
  return std::nullopt;
}

// A mangled name is most of its line, and holds no phrase, so the search goes on behind it.
std::size_t past_mangled_name(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  if (rest.starts_with(" _Z") || rest.starts_with(" '_Z")) {
    return line.find(' ', at + 1);
  }
  return at;
}

}  // namespace

void find_statements(std::string_view line, std::vector<Statement>& statements) {
  statements.clear();
  std::size_t previous_end = 0;
  std::size_t from = 0;
  while (const auto word = next_likely_word(line, from)) {
    const std::string_view whole = line.substr(word->at);
    Cursor cursor(whole);
    const auto phrase = take_phrase(cursor, word->candidates);
    if (!phrase) {
      from = word->at + 1;
      continue;
    }
    // The statement before ends where this one starts.
    if (!statements.empty()) {
      statements.back().whole.remove_suffix(whole.size());
      statements.back().after.remove_suffix(whole.size());
    }
    statements.push_back({*phrase, line.substr(previous_end, word->at - previous_end), whole, cursor.rest()});
    previous_end = line.size() - cursor.rest().size();
    from = past_mangled_name(line, previous_end);
  }
}

}  // namespace warpfit::read
