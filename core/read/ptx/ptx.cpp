#include "core/read/ptx/ptx.hpp"

#include <fmt/core.h>

#include <charconv>
#include <unordered_map>
#include <utility>

#include "core/read/bytes.hpp"
#include "core/read/limits.hpp"
#include "core/read/ptx/memory.hpp"
#include "core/read/ptx/words.hpp"
#include "core/util/text.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::read {
namespace {

using namespace ptx;

// What one module may hold, for each kernel that the input may have.
constexpr std::size_t k_symbols_per_kernel = 4;
constexpr std::size_t k_uses_per_kernel = 32;

// The steps that SharedLayout may take for one text.
constexpr std::size_t k_steps_per_byte = 4;
constexpr std::size_t k_least_steps = 1'000'000;

// 16, 16U, 0x10 or 020.
std::optional<Int> number_of(std::string_view word) {
  if (word.ends_with('U')) {
    word.remove_suffix(1);
  }
  int base = 10;
  if (word.starts_with("0x") || word.starts_with("0X")) {
    base = 16;
    word.remove_prefix(2);
  } else if (word.starts_with('0')) {
    base = 8;
  }
  Int value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  const bool is_number = error == std::errc() && end == word.data() + word.size();
  if (!is_number || value < 0 || value > k_largest_size) {
    return std::nullopt;
  }
  return value;
}

// The bytes of .b8, .f32 or .f16x2; 0 for another word.
Int type_bytes(std::string_view word) {
  constexpr Int k_widest_type_bits = 128;
  Int lanes = 1;
  if (word.ends_with("x2")) {
    lanes = 2;
    word.remove_suffix(2);
  }
  for (const std::string_view prefix : {".bf", ".b", ".u", ".s", ".f"}) {
    if (word.starts_with(prefix)) {
      const Int bits = number_of(word.substr(prefix.size())).value_or(0);
      return lanes * std::min(bits, k_widest_type_bits) / 8;
    }
  }
  return 0;
}

// 8.7 is 87.
std::optional<int> isa_version_of(std::string_view word) {
  constexpr std::size_t k_longest_version = 8;  // keeps the result in range
  const auto parts = split(word.substr(0, k_longest_version), ".");
  if (parts.size() != 2) {
    return std::nullopt;
  }
  const auto major = parse_digits(parts[0]);
  const auto minor = parse_digits(parts[1]);
  if (!major || !minor) {
    return std::nullopt;
  }
  return static_cast<int>(*major * 10 + *minor);
}

// Of a shared variable outside all functions.
Rank rank_of(std::string_view linkage) {
  return linkage == ".visible" || linkage == ".weak" ? Rank::exported : Rank::in_module;
}

// These are declared .extern, but need no linking.
bool is_supplied_by_compiler(std::string_view function) {
  return function == "vprintf" || function == "malloc" || function == "free" || function.starts_with("__");
}

class PtxReader {
 public:
  PtxReader(std::string_view text, const Room& room)
      : m_words(text), m_room(room), m_steps_left(k_least_steps + k_steps_per_byte * text.size()) {}

  Build read() {
    std::string_view linkage;  // the word before, which matters where it is .extern, .visible or .weak
    while (!m_words.at_end()) {
      const std::string_view word = m_words.next();
      if (word == ".version") {
        finish_module();
        m_version = isa_version_of(m_words.next());
      } else if (word == ".target") {
        read_target(m_words.next());
      } else if (word == ".entry") {
        read_entry();
      } else if (word == ".func") {
        read_function(linkage == ".extern");
      } else if (word == ".shared") {
        read_shared(linkage == ".extern", m_module_scope, rank_of(linkage));
      } else if (word == ".global" || word == ".const") {
        read_table();
      }
      linkage = word;
    }
    finish_module();
    return std::move(m_result);
  }

 private:
  // The index of each name's symbol.
  using Scope = std::unordered_map<std::string_view, std::size_t>;

  // A kernel whose shared memory is added up at the module's end, when all that it calls is known.
  struct PendingKernel {
    std::size_t index = 0;
    std::size_t symbol = 0;
  };

  void read_target(std::string_view word) {
    m_target = model::parse_target(word);
    if (m_target) {
      m_result.add_target({{*m_target, true}, m_version});
    }
  }

  std::size_t new_symbol() {
    if (m_symbols.size() == k_symbols_per_kernel * m_room.max_records()) {
      throw Damage("it declares too many names");
    }
    m_symbols.emplace_back();
    return m_symbols.size() - 1;
  }

  std::size_t module_symbol(std::string_view name) {
    if (const auto found = m_module_scope.find(name); found != m_module_scope.end()) {
      return found->second;
    }
    const std::size_t symbol = new_symbol();
    m_module_scope.emplace(name, symbol);
    return symbol;
  }

  // .align 4 .b8
  Variable read_type() {
    Int bytes = 0;
    Int lanes = 1;
    Int alignment = 0;
    bool of_pointee = false;  // after .ptr, an alignment is that of what is pointed to
    while (m_words.peek().starts_with('.') && m_words.peek() != ".entry") {
      const std::string_view word = m_words.next();
      of_pointee |= word == ".ptr";
      if (word == ".align") {
        const Int given = number_of(m_words.next()).value_or(0);
        if (!of_pointee) {
          alignment = given;
        }
      } else if (word == ".v2" || word == ".v4" || word == ".v8") {
        lanes = word[2] - '0';
      } else if (bytes == 0) {
        bytes = type_bytes(word);
      }
    }
    Variable type;
    if (bytes > 0) {
      type.bytes = bytes * lanes;
      type.alignment = bytes * lanes;
    }
    if (alignment > 0) {
      type.alignment = alignment;
    }
    return type;
  }

  // What follows the [ of [16]. Nullopt for [], and for what is not a plain number.
  std::optional<Int> read_dimension() {
    if (m_words.take("]")) {
      return std::nullopt;
    }
    const auto count = number_of(m_words.next());
    return m_words.take("]") ? count : std::nullopt;
  }

  // [16][17]
  Variable read_dimensions(Variable variable) {
    while (m_words.take("[")) {
      const auto count = read_dimension();
      if (count && variable.bytes) {
        variable.bytes = saturating_product(*variable.bytes, *count);
      } else {
        variable.bytes.reset();
      }
    }
    return variable;
  }

  void read_shared(bool is_extern, Scope& scope, Rank rank) {
    const Variable type = read_type();
    while (PtxWords::is_name(m_words.peek())) {
      const std::size_t index = new_symbol();
      scope[m_words.next()] = index;
      Symbol& symbol = m_symbols[index];
      symbol.rank = rank;
      symbol.shared = read_dimensions(type);
      symbol.is_dynamic = is_extern && !symbol.shared->bytes;
      if (!m_words.take(",")) {
        break;
      }
    }
  }

  // A table of function pointers leads on to those functions.
  void read_table() {
    const Variable type = read_type();
    if (!PtxWords::is_name(m_words.peek())) {
      return;
    }
    const std::string_view name = m_words.next();
    read_dimensions(type);
    if (m_words.take("=")) {
      const std::size_t symbol = module_symbol(name);
      while (!m_words.at_end() && m_words.peek() != ";") {
        note_use(symbol, m_words.next(), m_module_scope);
      }
    }
  }

  // False where `word` names nothing in `scope`.
  bool note_use(std::size_t user, std::string_view word, const Scope& scope) {
    // Most words are registers and instructions, which are not worth a look-up.
    if (scope.empty() || word[0] == '%' || !PtxWords::is_name(word)) {
      return false;
    }
    const auto found = scope.find(word);
    if (found == scope.end()) {
      return false;
    }
    std::vector<std::size_t>& uses = m_symbols[user].uses;
    if (uses.empty() || uses.back() != found->second) {
      if (++m_use_count > k_uses_per_kernel * m_room.max_records()) {
        throw Damage("it uses its names too often");
      }
      uses.push_back(found->second);
    }
    return true;
  }

  bool in_declaration() const {
    const std::string_view word = m_words.peek();
    return !word.empty() && word != "{" && word != ";" && word != ".entry" && word != ".func";
  }

  // Their size together, or nullopt where the list is not understood.
  std::optional<Int> read_parameters() {
    std::optional<Int> bytes = 0;
    if (!m_words.take("(")) {
      return bytes;
    }
    while (in_declaration() && m_words.peek() != ")") {
      const std::string_view word = m_words.next();
      if (word == ".param") {
        const Variable type = read_type();
        m_words.next();  // its name
        bytes = placed_after(bytes, read_dimensions(type));
      } else if (word != ",") {
        bytes.reset();
      }
    }
    return m_words.take(")") ? bytes : std::nullopt;
  }

  std::optional<model::Dim3> read_shape() {
    model::Dim3 shape;
    for (Int* size : {&shape.x, &shape.y, &shape.z}) {
      *size = number_of(m_words.next()).value_or(0);
      if (!m_words.take(",")) {
        break;
      }
    }
    return shape.volume() > 0 ? std::optional(shape) : std::nullopt;
  }

  // `own_rank` is for the shared variables that it both declares and uses. False where the body is cut short.
  bool read_body(std::size_t symbol, Rank own_rank) {
    const std::size_t first_use = m_symbols[symbol].uses.size();
    Scope own;
    bool is_extern = false;
    for (std::size_t depth = 1; depth > 0;) {
      if (m_words.at_end() || m_words.peek() == ".entry") {
        return false;
      }
      const std::string_view word = m_words.next();
      if (word == "{") {
        ++depth;
      } else if (word == "}") {
        --depth;
      } else if (word == ".shared" && m_words.peek().starts_with('.')) {
        read_shared(is_extern, own, Rank::unused);
      } else if (!note_use(symbol, word, own)) {
        note_use(symbol, word, m_module_scope);
      }
      is_extern = word == ".extern";
    }
    std::vector<std::size_t>& uses = m_symbols[symbol].uses;
    for (std::size_t i = first_use; i < uses.size(); ++i) {
      Rank& rank = m_symbols[uses[i]].rank;
      if (rank == Rank::unused) {
        rank = own_rank;
      }
    }
    // A function's own variables take room even where it does not use them.
    for (const auto& [name, variable] : own) {
      uses.push_back(variable);
    }
    return true;
  }

  void read_function(bool is_extern) {
    // Attributes and the return value stand before the name, in brackets.
    while (m_words.take(".attribute") || m_words.peek() == "(" || m_words.peek() == ")") {
      m_words.take(")");
      read_parameters();
    }
    if (!PtxWords::is_name(m_words.peek())) {
      return;
    }
    const std::string_view name = m_words.next();
    const std::size_t symbol = module_symbol(name);
    m_symbols[symbol].is_undefined = is_extern && !is_supplied_by_compiler(name);
    while (in_declaration()) {
      m_words.next();
    }
    if (m_words.take("{")) {
      read_body(symbol, Rank::in_function);
    }
  }

  // What stands between a kernel's parameters and its body.
  void read_bounds(Kernel& kernel) {
    while (in_declaration()) {
      const std::string_view word = m_words.next();
      if (word == ".maxntid") {
        const auto shape = read_shape();
        kernel.max_threads = shape ? std::optional(shape->volume()) : std::nullopt;
      } else if (word == ".reqntid") {
        kernel.required_threads = read_shape();
      } else if (word == ".reqnctapercluster") {
        kernel.cluster = read_shape();
      } else if (word == ".maxnreg") {
        if (const auto count = read_shape()) {
          kernel.cap = {CapSource::maxnreg, count->x};
        }
      } else if (word == ".pragma") {
        skip_pragma();
      }
    }
  }

  // Its strings are no words, and its semicolon does not end the declaration.
  void skip_pragma() {
    while (m_words.peek() == "," || m_words.peek() == ";") {
      m_words.next();
    }
  }

  void read_entry() {
    if (!PtxWords::is_name(m_words.peek())) {
      return;
    }
    const std::string_view name = m_words.next();
    Kernel kernel{.target = m_target, .is_ptx = true, .parameter_bytes = read_parameters()};
    read_bounds(kernel);
    if (m_words.take(";")) {
      return;  // it is only declared here
    }
    const std::size_t symbol = new_symbol();
    const bool complete = m_words.take("{") && read_body(symbol, Rank::in_kernel);
    if (name.size() > k_max_name_bytes) {
      add_loss(
          fmt::format("a kernel whose name is longer than {} KiB was skipped", k_max_name_bytes / k_kib));
      return;
    }
    if (complete) {
      m_pending.push_back({m_result.kernels.size(), symbol});
    } else {
      add_loss(fmt::format("{} is cut short, so its shared memory is unknown", in_quotes(name)));
    }
    m_room.take(name.size());
    kernel.name = name;
    m_result.kernels.push_back(std::move(kernel));
  }

  void add_loss(std::string clause) {
    if (m_result.losses.size() <= k_max_warnings) {
      m_result.losses.push_back({{}, std::move(clause)});
    }
  }

  void warn(std::string warning) {
    if (m_result.warnings.size() <= k_max_warnings) {
      m_result.warnings.push_back(std::move(warning));
    }
  }

  void finish_module() {
    SharedLayout layout(m_symbols, m_steps_left);
    for (const auto& [index, symbol] : m_pending) {
      check_budget();
      Kernel& kernel = m_result.kernels[index];
      if (!layout.fill_in(kernel, symbol)) {
        warn(fmt::format("{} calls too much for its shared memory to be added up", in_quotes(kernel.name)));
      }
    }
    m_pending.clear();
    m_symbols.clear();
    m_use_count = 0;
    m_module_scope = Scope();  // clear() would wipe a large module's buckets again for each small one
    m_target.reset();
  }

  PtxWords m_words;
  Room m_room;
  std::size_t m_use_count = 0;
  std::size_t m_steps_left;
  std::optional<int> m_version;
  std::optional<model::Target> m_target;
  std::vector<Symbol> m_symbols;
  Scope m_module_scope;
  std::vector<PendingKernel> m_pending;
  Build m_result;
};

}  // namespace

bool starts_as_ptx(std::string_view text) {
  return PtxWords(text).peek() == ".version";
}

bool mentions_ptx(std::string_view text) {
  for (const std::string_view mark : {".entry ", ".entry\t", ".target sm_", ".target\tsm_"}) {
    if (text.find(mark) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

Build read_ptx(std::string_view text, const Room& room) {
  return PtxReader(text, room).read();
}

}  // namespace warpfit::read
