#include <chrono>
#include <functional>

#include "core/check/rules_file.hpp"
#include "core/util/work_budget.hpp"
#include "tests/unit/check/builds.hpp"

using namespace warpfit;
using namespace warpfit::test;

namespace {

// A budget is looked at only now and then, so the work is repeated until it has been.
void repeat_without_budget(const std::function<void()>& work) {
  WorkBudget budget(std::chrono::nanoseconds(0), [] { return false; });
  const WorkBudget::Spender spender(&budget);
  for (int round = 0; round < 1'000'000; ++round) {
    work();
  }
}

}  // namespace

TEST_CASE("reading rules, applying them and comparing builds all stop when the budget is spent") {
  const read::Build before{.kernels = {compiled("k", 32)}};
  const read::Build after{.kernels = {compiled("k", 72)}};
  const std::vector<read::Loss> losses{{{"stub.so"}, "It is empty."}};
  check::Exceptions exceptions(std::vector{check::Exception{.unread = {"*.so"}, .reason = "why"}});
  const std::function<void()> works[] = {
      [] { check::parse_rules_file("max_registers = 64", "rules"); },
      [&] { check::apply_rules(after, {{.max_registers = 64}}, exceptions); },
      [&] { check::diff_builds(before, after, {}); }, [&] { exceptions.accept(losses); }};
  for (const auto& work : works) {
    CHECK_THROWS_AS(repeat_without_budget(work), OutOfTime);
  }
}
