#include "core/read/names/mangled_parser.hpp"

namespace warpfit::read::mangled {

Graph parse(std::string_view text) {
  Parser parser(text, Parser::ScopeForm::list_of_names);
  Graph graph = parser.parse();
  if (graph.root == k_none && parser.depended_on_scope_form()) {
    return Parser(text, Parser::ScopeForm::one_type).parse();
  }
  return graph;
}

Graph Parser::parse() {
  Id root = encoding();
  if (peek() == '.') {
    root = sequence({root, word(" [clone "), word(take_bytes(m_text.size())), word("]")});
  }
  if (!m_failed && m_text.empty()) {
    m_graph.root = root;
  }
  return std::move(m_graph);
}

bool Parser::has_result_type(Id function_name) const {
  if (m_graph.arguments_of(function_name) == k_none) {
    return false;
  }
  Id last = function_name;
  // A deeper name is never printed, and one name can refer to it thousands of times.
  for (int depth = 0; depth <= 2 * k_max_depth && m_graph.inner_name(last) != k_none; ++depth) {
    last = m_graph.inner_name(last);
  }
  return m_graph[last].kind != Kind::constructor;
}

Id Parser::encoding() {
  return deeper([&] {
    m_member_qualifiers = {};
    const Id function_name = name();
    if (m_text.empty() || peek() == 'E' || peek() == '.') {
      return function_name;
    }
    Node function{Kind::function, m_member_qualifiers, function_name};
    if (has_result_type(function_name)) {
      function.second = type();
    }
    function.items = parameters();
    return add(function);
  });
}

Id Parser::name() {
  if (take("N")) {
    return nested_name();
  }
  if (take("Z")) {
    return deeper([&] { return local_name(); });
  }
  const Id id = unscoped_name();
  m_member_qualifiers = {};
  return id;
}

Id Parser::unscoped_name() {
  Id scope = k_none;
  if (take("St")) {
    scope = word("std");
  } else if (peek() == 'S') {
    return with_arguments(substitution());
  }
  return remembered_with_any_arguments(scoped(scope, unqualified_name(scope)));
}

std::string_view Parser::member_qualifiers() {
  const std::string_view trailing = qualifiers();
  if (take("R")) {
    return trailing.empty() ? " &" : " const &";
  }
  if (take("O")) {
    return trailing.empty() ? " &&" : " const &&";
  }
  return trailing;
}

Id Parser::nested_name() {
  const std::string_view trailing = member_qualifiers();
  Id id = k_none;
  if (take("St")) {
    id = word("std");
  } else if (peek() == 'S') {
    id = substitution();
  } else if (m_text.starts_with("Dt") || m_text.starts_with("DT")) {
    id = type();
  }
  while (has_more_items()) {
    const bool is_first = id == k_none;
    if (!is_first && take("M")) {
      continue;
    }
    if (is_first && peek() == 'T') {
      id = parameter();
    } else if (!is_first && peek() == 'I') {
      id = with_arguments(id);
    } else {
      id = scoped(id, unqualified_name(id));
    }
    if (peek() != 'E') {
      remember(id);
    }
  }
  m_member_qualifiers = trailing;
  if (id == k_none) {
    return fail();
  }
  return id;
}

Id Parser::local_name() {
  Id function = encoding();
  expect("E");
  if (m_graph[function].kind == Kind::function) {
    m_graph.nodes[static_cast<std::size_t>(function)].second = k_none;
  }
  if (take("d")) {
    function = scoped(function, sequence({word("{default arg#"), number(ordinal() + 1), word("}")}));
  }
  const Id inner = take("s") ? word("string literal") : name();
  // Tells apart two things of one name in one function, and is not shown.
  if (peek() == '_' && peek(1) == '_') {
    take("__");
    ordinal();
  } else if (take("_")) {
    digits();
  }
  return scoped(function, inner);
}

Id Parser::source_name() {
  const std::string_view text = take_bytes(digits());
  if (text.empty()) {
    return fail();
  }
  return add({Kind::identifier, text});
}

Id Parser::unqualified_name(Id scope) {
  // C0 to C5 are the variants of a constructor, and D0 to D5 those of a destructor.
  const auto take_variant = [&](char letter) {
    return peek() == letter && peek(1) >= '0' && peek(1) <= '5' && !take_bytes(2).empty();
  };
  take("L");
  Id id = k_none;
  if (at_digit()) {
    id = source_name();
  } else if (take("Ut")) {
    id = sequence({word("{unnamed type#"), number(ordinal() + 1), word("}")});
  } else if (take("Ul")) {
    const Id signature = add({Kind::closure, {}, list(parameters())});
    expect("E");
    id = sequence({word("{lambda("), signature, word(")#"), number(ordinal() + 1), word("}")});
  } else if (scope != k_none && take_variant('C')) {
    id = add({Kind::constructor, "", scope});
  } else if (scope != k_none && take_variant('D')) {
    id = add({Kind::constructor, "~", scope});
  } else {
    id = operator_name();
  }
  while (take("B")) {
    id = sequence({id, word("[abi:"), source_name(), word("]")});
  }
  return id;
}

Id Parser::substitution() {
  constexpr std::pair<std::string_view, std::string_view> k_standard[] = {
      {"Sa", "allocator"}, {"Sb", "basic_string"}, {"Ss", "string"},
      {"Si", "istream"},   {"So", "ostream"},      {"Sd", "iostream"}};
  for (const auto& [code, text] : k_standard) {
    if (take(code)) {
      const Id scope = word("std");
      return scoped(scope, word(text));
    }
  }
  expect("S");
  // S_ is the first, and S0_ the second. The number is in base 36.
  constexpr std::string_view k_base_36 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::size_t index = 0;
  if (peek() != '_') {
    while (k_base_36.find(peek()) != npos && index < m_substitutions.size()) {
      index = index * k_base_36.size() + k_base_36.find(take_bytes(1)[0]);
    }
    ++index;
  }
  if (!take("_") || index >= m_substitutions.size()) {
    return fail();
  }
  return m_substitutions[index];
}

Id Parser::with_arguments(Id base) {
  expect("I");
  return add({Kind::templated, {}, base, list(until_end(&Parser::argument))});
}

Id Parser::with_any_arguments(Id base) {
  if (peek() != 'I') {
    return base;
  }
  return with_arguments(base);
}

// A template can be referred to later on its own, without these arguments.
Id Parser::remembered_with_any_arguments(Id base) {
  if (peek() != 'I') {
    return base;
  }
  return with_arguments(remember(base));
}

Id Parser::argument() {
  return deeper([&] {
    if (take("X")) {
      const Id id = expression();
      expect("E");
      return id;
    }
    if (take("J") || take("I")) {
      return add({.kind = Kind::pack, .items = until_end(&Parser::argument)});
    }
    // Newer clang first declares the type of some parameters.
    if (take("Tn")) {
      type();
      return argument();
    }
    if (peek() == 'L') {
      return literal();
    }
    return type();
  });
}

}  // namespace warpfit::read::mangled
