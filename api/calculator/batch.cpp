#include "api/calculator/batch.hpp"

#include "api/calculator/occupancy.hpp"
#include "api/json/problem.hpp"
#include "api/query/json_fields.hpp"
#include "core/util/error.hpp"
#include "core/util/work_budget.hpp"

namespace warpfit::api {

bool write_batch_item(JsonWriter& json, const std::function<Fields()>& read, const Fields& defaults,
                      Context& context) {
  check_budget();
  try {
    Fields fields = read();
    check_names(fields, occupancy_fields());
    // find_field takes the first of a name.
    fields.insert(fields.end(), defaults.begin(), defaults.end());
    write_json(json, answer_occupancy(parse_query(fields, context), context));
    return true;
  } catch (const std::exception&) {
    const Problem problem = current_problem();
    json.object([&] { write_json(json.key("error"), problem); });
    return false;
  }
}

std::size_t count_batch(const std::string& queries, const Context& context) {
  const std::size_t count = count_json_items(queries, context.max_batch_items + 1);
  if (count > context.max_batch_items) {
    throw LimitError("", "The batch is over the limit of " +
                             counted(static_cast<Int>(context.max_batch_items), "item") +
                             ". Send it in parts.");
  }
  return count;
}

std::string answer_batch(const std::string& queries, const Fields& defaults, Context& context) {
  count_batch(queries, context);
  std::string answers;
  JsonWriter json(answers);
  json.array([&] {
    read_json_items(queries, true, [&](JsonItem& item) {
      write_batch_item(
          json, [&] { return item.checked(); }, defaults, context);
    });
  });
  answers += '\n';
  return answers;
}

}  // namespace warpfit::api
