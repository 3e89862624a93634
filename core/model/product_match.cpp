#include "core/model/product_match.hpp"

#include <fmt/core.h>

#include "core/util/error.hpp"

namespace warpfit::model {
namespace {

using Words = std::vector<std::string>;

// Words that say nothing about the product.
constexpr std::string_view k_filler[] = {"nvidia", "geforce", "gpu", "generation", "edition", "slice"};
// Words that people leave out, but that must be right if given.
constexpr std::string_view k_brands[] = {"rtx", "gtx", "gt", "tesla", "quadro", "jetson"};
// Words that make another product, so they must be given.
constexpr std::string_view k_variants[] = {"ti", "super", "laptop", "mig"};
// Words that narrow a choice, but name no product by themselves.
constexpr std::string_view k_details[] = {"ada", "blackwell", "pro", "server", "workstation", "pcie",
                                          "sxm", "hbm3",      "nvl", "agx",    "dgx",         "tegra",
                                          "v",   "nx",        "ac",  "gs"};

bool is_one_of(std::string_view word, std::span<const std::string_view> set) {
  return std::ranges::find(set, word) != set.end();
}

bool contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

// Takes apart what people run together: rtx3090, 3090ti, sxm4.
void add_word(Words& words, std::string_view word) {
  for (const std::string_view head : {"nvidia", "geforce", "tesla", "rtx", "gtx", "gt", "sxm"}) {
    if (word.size() <= head.size() || !word.starts_with(head)) {
      continue;
    }
    // "gtx" is a word of its own, not "gt" and "x".
    if (head != "gt" || is_digit(word[head.size()])) {
      add_word(words, head);
      return add_word(words, word.substr(head.size()));
    }
  }
  for (const std::string_view tail : k_variants) {
    if (word.size() > tail.size() && word.ends_with(tail) && is_digit(word.front())) {
      add_word(words, word.substr(0, word.size() - tail.size()));
      return add_word(words, tail);
    }
  }
  if (word == "gb" && !words.empty() && is_digit(words.back().front())) {
    words.back() += word;
  } else if (word == "mobile" || word == "notebook") {
    words.emplace_back("laptop");
  } else if (!is_one_of(word, k_filler)) {
    words.emplace_back(word);
  }
}

// None for a text that is too long to be a name.
Words words_of(std::string_view name) {
  constexpr std::size_t k_longest_name = 200;
  if (name.size() > k_longest_name) {
    return {};
  }
  std::string text = lower(name);
  for (const std::string_view mark : {"\u00a0", "\u2122", "\u00ae", "(tm)", "(r)"}) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark)) {
      text.replace(at, mark.size(), 1, ' ');
    }
  }
  Words words;
  for (const std::string_view word : split(text, " \t-_(),\"'")) {
    add_word(words, word);
  }
  return words;
}

// One bit for each word. An entry that lacks one of a name's bits lacks one of its words, which spares most
// entries the comparison.
std::uint64_t signature_of(const Words& words) {
  std::uint64_t bits = 0;
  for (const std::string& word : words) {
    bits |= std::uint64_t{1} << (std::hash<std::string>()(word) % 64);
  }
  return bits;
}

// A product with the words of its two names.
struct Entry {
  const Product* product;
  Words driver;
  Words common;
  std::uint64_t signature = signature_of(driver) | signature_of(common);

  bool may_have(std::uint64_t words) const { return (words & ~signature) == 0; }
  bool has(std::string_view word) const { return contains(driver, word) || contains(common, word); }
};

const std::vector<Entry>& entries() {
  static const std::vector<Entry> all = [] {
    std::vector<Entry> result;
    for (const Product& product : products()) {
      result.push_back({&product, words_of(product.driver_name), words_of(product.common_name)});
    }
    return result;
  }();
  return all;
}

// True where the product has every typed word, and is no variant that was not asked for.
bool fits(const Entry& entry, const Words& typed) {
  const auto is_in_name = [&](std::string_view word) { return entry.has(word); };
  const auto is_left_out = [&](std::string_view word) { return entry.has(word) && !contains(typed, word); };
  return std::ranges::all_of(typed, is_in_name) && std::ranges::none_of(k_variants, is_left_out);
}

// Only the brands in front may be left out. One behind tells models apart: 8800 GT, TITAN RTX.
bool is_spelled_out(const Words& name, const Words& typed) {
  const auto model = std::ranges::find_if(name, [](const auto& word) { return !is_one_of(word, k_brands); });
  return std::all_of(model, name.end(), [&](const auto& word) { return contains(typed, word); });
}

// True for "3090" and "h100", and false for "rtx", "ti", "pcie" and "80gb".
bool is_model_word(std::string_view word) {
  if (word.size() <= 1 || word.ends_with("gb")) {
    return false;
  }
  return !is_one_of(word, k_brands) && !is_one_of(word, k_variants) && !is_one_of(word, k_details);
}

bool names_a_model(const Words& typed) {
  return std::ranges::any_of(typed, is_model_word);
}

Gpu gpu_for_several(const std::vector<const Product*>& matches, std::string_view name) {
  const Product& first = *matches.front();
  const auto all_share = [&](auto member) {
    return std::ranges::all_of(matches, [&](const Product* each) { return each->*member == first.*member; });
  };
  const bool one_architecture = all_share(&Product::capability);
  const auto choices = [&](std::string_view conjunction) {
    Words each;
    for (const Product* match : matches) {
      const std::string difference =
          one_architecture ? counted(match->sm_count, "SM") : match->capability.text();
      each.push_back(fmt::format("{} ({})", unique_name(*match), difference));
    }
    return listed(each, conjunction);
  };
  if (!one_architecture) {
    throw InputError("gpu", fmt::format("{} fits products of different architectures. Choose {}.",
                                        in_quotes(name), choices("or")));
  }
  Gpu gpu = gpu_for(first);
  gpu.name = name;
  if (all_share(&Product::driver_name)) {
    gpu.name = first.driver_name;
  }
  gpu.sm_groups.clear();
  if (!all_share(&Product::sm_count)) {
    gpu.sm_count.reset();
    gpu.notes.push_back({"several_products", fmt::format("{} fits {}, so the SM count is not known.",
                                                         in_quotes(name), choices("and"))});
  }
  return gpu;
}

std::string without_brands(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!is_one_of(word, k_brands)) {
      text += word;
    }
  }
  return text;
}

// The products' names as they may be typed without spaces, for finding the one that a misspelt name means.
struct Spellings {
  Vocabulary keys;
  std::vector<const Product*> products;  // for each key
};

Spellings make_spellings() {
  Words keys;
  std::vector<const Product*> owners;
  for (const Entry& entry : entries()) {
    for (const Words* words : {&entry.driver, &entry.common}) {
      for (std::string key : {joined(*words, ""), without_brands(*words), words->front()}) {
        if (is_model_word(key) && !contains(keys, key)) {
          keys.push_back(std::move(key));
          owners.push_back(entry.product);
        }
      }
    }
  }
  return {Vocabulary(keys), owners};
}

}  // namespace

Gpu gpu_for(const Product& product) {
  Gpu gpu = gpu_for(Target{product.capability});
  gpu.name = unique_name(product);
  gpu.sm_count = product.sm_count;
  gpu.sm_groups.assign(product.sm_groups.begin(), product.sm_groups.end());
  if (!product.caveat.empty()) {
    gpu.notes.push_back({"product_varies", std::string(product.caveat)});
  }
  return gpu;
}

std::optional<Gpu> match_product(std::string_view name) {
  const Words typed = words_of(name);
  if (typed.empty()) {
    return std::nullopt;
  }
  const std::uint64_t signature = signature_of(typed);
  std::vector<const Product*> spelled_out;
  std::vector<const Product*> partial;
  for (const Entry& entry : entries()) {
    // "RTX 3080 12 GB" spells out the driver name of two rows, but fits only one.
    if (!entry.may_have(signature) || !fits(entry, typed)) {
      continue;
    }
    if (is_spelled_out(entry.driver, typed) || is_spelled_out(entry.common, typed)) {
      spelled_out.push_back(entry.product);
    } else {
      partial.push_back(entry.product);
    }
  }
  std::vector<const Product*> matches = std::move(spelled_out);
  if (matches.empty() && names_a_model(typed)) {
    matches = std::move(partial);
  }
  if (matches.empty()) {
    return std::nullopt;
  }
  if (matches.size() == 1) {
    return gpu_for(*matches.front());
  }
  return gpu_for_several(matches, name);
}

std::string suggest_product(std::string_view name) {
  const auto ask = [](std::string_view product) { return fmt::format(" Did you mean '{}'?", product); };
  const Words typed = words_of(name);
  // A name with words to spare is most likely a variant of the product that its first words name.
  constexpr std::ptrdiff_t k_most_words = 12;
  for (Words start(typed.begin(), typed.begin() + std::min(std::ssize(typed), k_most_words));
       names_a_model(start); start.pop_back()) {
    const std::uint64_t signature = signature_of(start);
    const auto fitting = std::ranges::find_if(
        entries(), [&](const Entry& entry) { return entry.may_have(signature) && fits(entry, start); });
    if (fitting != entries().end()) {
      return ask(unique_name(*fitting->product));
    }
  }
  static const Spellings spellings = make_spellings();
  if (const auto index = spellings.keys.closest(joined(typed, ""))) {
    return ask(unique_name(*spellings.products[*index]));
  }
  return {};
}

}  // namespace warpfit::model
