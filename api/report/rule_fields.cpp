#include "api/report/rule_fields.hpp"

#include "api/query/query.hpp"
#include "core/util/error.hpp"

namespace warpfit::api {
namespace {

using check::CodeWanted;

const FieldSpecs& requirement_fields() {
  static const FieldSpecs specs{
      {"launches", FieldType::boolean, "The stated or recorded launch must work (implied by block)"},
      {"min_occupancy", FieldType::fraction, "The least occupancy: 0.5 or 50%", "50%"},
      {"min_blocks", FieldType::integer, "The least blocks per SM", "2"},
      {"max_registers", FieldType::integer, "The most registers per thread", "64"},
      {"no_spills", FieldType::boolean, "No spills; needs the log of -Xptxas -v"},
      {"max_spills", FieldType::bytes, "The most bytes of spill stores, and of spill loads", "0"},
      {"max_stack", FieldType::bytes, "The most bytes of stack", "0"},
      {"has_code", FieldType::text, "true (implied by gpu): a cubin or PTX for each GPU; cubin; or false",
       "cubin"}};
  return specs;
}

template <typename T>
std::optional<T> first_given(const std::optional<T>& own, const std::optional<T>& fallback) {
  return own ? own : fallback;
}

Int parse_positive(std::string_view field, std::string_view text) {
  return parse_integer(field, text, 1, model::k_largest_figure);
}

CodeWanted parse_code_wanted(std::string_view field, std::string_view text) {
  if (text == "cubin") {
    return CodeWanted::cubin;
  }
  return parse_boolean(field, text) ? CodeWanted::any : CodeWanted::not_required;
}

template <typename T>
std::optional<T> parse_if_given(const Fields& fields, std::string_view name,
                                T (*parse)(std::string_view, std::string_view)) {
  const auto text = find_field(fields, name);
  if (!text) {
    return std::nullopt;
  }
  return parse(name, *text);
}

}  // namespace

ScopeFields ScopeFields::with_defaults(const ScopeFields& defaults) const {
  return {patterns.empty() ? defaults.patterns : patterns, gpus.empty() ? defaults.gpus : gpus,
          first_given(sm_count, defaults.sm_count), launch.over(defaults.launch)};
}

check::Scope ScopeFields::scope() const {
  if (!sm_count) {
    return {patterns, gpus};
  }
  std::vector<model::Gpu> resized(gpus.begin(), gpus.end());
  for (model::Gpu& gpu : resized) {
    gpu.set_sm_count(*sm_count);
  }
  return {patterns, check::GpuList(std::move(resized))};
}

Requirements Requirements::with_defaults(const Requirements& defaults) const {
  return {first_given(launches, defaults.launches),
          first_given(min_occupancy, defaults.min_occupancy),
          first_given(min_blocks, defaults.min_blocks),
          first_given(max_registers, defaults.max_registers),
          first_given(no_spills, defaults.no_spills),
          first_given(max_spill_bytes, defaults.max_spill_bytes),
          first_given(max_stack_bytes, defaults.max_stack_bytes),
          first_given(code, defaults.code)};
}

const FieldSpecs& scope_fields() {
  static const FieldSpecs specs = merged(
      {{"kernel", FieldType::list,
        "Only kernels whose name holds this text, or matches it with * and ?; may be repeated", "gemm*"},
       {"gpu", FieldType::list, "GPUs, with commas (default: each kernel on its own target)", "t4,a100"}},
      query_fields({"block", "grid", "dynamic_shared", "dynamic_shared_per_thread", "max_dynamic_shared",
                    "carveout", "cache_config", "cluster", "non_portable_cluster", "cooperative",
                    "sm_count"}));
  return specs;
}

const FieldSpecs& rule_fields() {
  static const FieldSpecs specs = merged(scope_fields(), requirement_fields());
  return specs;
}

ScopeFields parse_scope_fields(const Fields& fields, Context& context) {
  // In a rule, min_blocks is a requirement and no part of the launch.
  Fields of_launch = fields;
  std::erase_if(of_launch, [](const Field& field) { return field.name == "min_blocks"; });
  ScopeFields given{.gpus = check::GpuList(parse_gpus(fields, context)),
                    .sm_count = parse_sm_count(fields),
                    .launch = parse_launch(of_launch)};
  given.patterns = find_each(fields, "kernel");
  return given;
}

Requirements parse_requirements(const Fields& fields) {
  return {.launches = parse_if_given(fields, "launches", parse_boolean),
          .min_occupancy = parse_if_given(fields, "min_occupancy", parse_fraction),
          .min_blocks = parse_if_given(fields, "min_blocks", parse_positive),
          .max_registers = parse_if_given(fields, "max_registers", parse_positive),
          .no_spills = parse_if_given(fields, "no_spills", parse_boolean),
          .max_spill_bytes = parse_if_given(fields, "max_spills", parse_bytes),
          .max_stack_bytes = parse_if_given(fields, "max_stack", parse_bytes),
          .code = parse_if_given(fields, "has_code", parse_code_wanted)};
}

check::Rule make_rule(const ScopeFields& scope, const Requirements& required) {
  check::Rule rule{.name = scope.patterns.empty() ? "every kernel" : joined(scope.patterns, ", "),
                   .scope = scope.scope(),
                   .launch = scope.launch,
                   .launches = required.launches.value_or(scope.launch.has("block")),
                   .min_occupancy = required.min_occupancy,
                   .min_blocks = required.min_blocks,
                   .max_registers = required.max_registers,
                   .max_spill_bytes = required.no_spills == true ? 0 : required.max_spill_bytes,
                   .max_stack_bytes = required.max_stack_bytes,
                   .code = required.code.value_or(CodeWanted::any)};
  const bool wants_code = rule.code != CodeWanted::not_required;
  if (required.code && wants_code && scope.gpus.empty()) {
    throw InputError("has_code", "has_code needs gpu, to name the GPUs that must have code.");
  }
  const bool checks_code = wants_code && !scope.gpus.empty();
  if (!rule.needs_launch() && !rule.limits_figures() && !checks_code) {
    throw InputError("rules", k_nothing_to_check);
  }
  return rule;
}

}  // namespace warpfit::api
