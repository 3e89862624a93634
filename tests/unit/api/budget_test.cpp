// Work whose length the input decides ends when its budget does, and is not taken for bad input.

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "api/calculator/batch.hpp"
#include "api/explain/explain.hpp"
#include "api/kernels/inspect.hpp"
#include "api/kernels/inspect_sort.hpp"
#include "core/read/binary/cubin.hpp"
#include "core/read/demangle_all.hpp"
#include "core/read/join/join.hpp"
#include "core/read/json/saved.hpp"
#include "core/read/ptx/ptx.hpp"
#include "core/read/read.hpp"
#include "core/read/select.hpp"
#include "core/read/text/log_reader.hpp"
#include "core/util/work_budget.hpp"
#include "tests/unit/support.hpp"

namespace {

using Work = std::function<void()>;

// The budget is first looked at some milliseconds after it is opened.
void run_with_spent_budget(const Work& work) {
  warpfit::WorkBudget budget(std::chrono::nanoseconds(0), [] { return false; });
  const warpfit::WorkBudget::Spender spender(&budget);
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  work();
}

// Here the work is well under way, and inside its readers' `catch` blocks, when the check fails.
void run_until_abandoned(const Work& work) {
  warpfit::WorkBudget budget(std::chrono::hours(1), [] { return true; });
  const warpfit::WorkBudget::Spender spender(&budget);
  work();
}

std::string times(std::size_t count, std::string_view piece) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += piece;
  }
  return text;
}

// A zstd frame of `start`, which is short, and then 128 KiB of `byte` for each block.
std::string zstd_run(const std::string& start, char byte, std::size_t blocks) {
  using namespace std::string_literals;
  const std::size_t raw_block = start.size() << 3U;
  const std::string raw_header{static_cast<char>(raw_block), static_cast<char>(raw_block >> 8U), '\0'};
  return "\x28\xb5\x2f\xfd\x00\x38"s + raw_header + start + times(blocks, "\x02\x00\x10"s + byte) +
         "\x01\x00\x00"s;
}

// The header of a member of 4 GiB.
std::string tar_header(std::string_view name) {
  std::string header(512, '\0');
  const auto put = [&](std::size_t at, std::string_view text) { header.replace(at, text.size(), text); };
  put(0, name);
  put(124, "40000000000");
  put(148, "        0");
  put(257, "ustar");
  put(263, "00");
  unsigned sum = 0;
  for (const char byte : header) {
    sum += static_cast<unsigned char>(byte);
  }
  for (std::size_t at = 154; at >= 148; --at, sum /= 8) {
    header[at] = static_cast<char>('0' + sum % 8);
  }
  return header;
}

}  // namespace

TEST_CASE("every step from bytes to an answer looks at the budget") {
  using namespace warpfit;
  const std::string cubin = test::read_data("binaries/sm_80.cubin");
  read::Build build = read::read_bytes(cubin, "k.cubin");
  api::Context context;
  api::InspectAnswer answer = api::answer_inspect({{test::data_path("binaries/sm_80.cubin")}}, {}, context);
  const std::string saved = R"({"format_version":1,"other":[[)" + times(50'000, R"("a",)") + "1]]}";
  const std::pair<std::string, Work> steps[] = {
      {"cubin", [&] { read::read_cubin(cubin); }},
      {"PTX", [] { read::read_ptx(".version 8.0"); }},
      {"log", [] { read::LogReader({"log"}).feed(times(1000, "Block Size 32\n")); }},
      {"saved build", [&] { read::parse_saved_build(saved, {"saved"}); }},
      {"demangling", [&] { read::demangle_all(build.kernels, 1000); }},
      {"joining", [&] { read::join(build, 1000); }},
      {"selecting", [&] { read::select_for(build, model::find_gpu("t4")); }},
      {"matching", [&] { read::require_match(build.kernels, "k"); }},
      {"sorting", [&] { api::sort_rows(answer.rows, api::parse_sort("name")); }},
      {"writing", [&] { api::to_json(answer); }},
      {"batch", [&] { api::answer_batch(R"([{"gpu":"t4","block":32}])", {}, context); }},
      {"explain",
       [&] {
         api::answer_explain({}, {{"gpu", "t4"}}, context);
       }},
  };
  for (const auto& step : steps) {
    INFO(step.first);
    CHECK_THROWS_AS(run_with_spent_budget(step.second), OutOfTime);
  }
}

TEST_CASE("unpacking gigabytes stops once nobody waits, and that is no loss") {
  constexpr std::size_t k_blocks = 24'000;  // 3 GB
  const std::pair<std::string, std::string> files[] = {
      {"zeros", zstd_run("\1", '\0', k_blocks)},
      {"empty lines", zstd_run("Building", '\n', k_blocks)},
      {"one line", zstd_run("Building", 'a', k_blocks)},
      {"PTX", zstd_run(".version 8.0", ' ', k_blocks)},
      {"a log in a tar file", zstd_run(tar_header("build.log"), '\n', k_blocks)},
      {"a member that libarchive passes over", zstd_run(tar_header("._fork"), '\n', k_blocks)},
  };
  for (const auto& file : files) {
    INFO(file.first);
    CHECK_THROWS_AS(run_until_abandoned([&] { warpfit::read::read_bytes(file.second, "upload"); }),
                    warpfit::Abandoned);
  }
}

TEST_CASE("a batch does not take the end of its budget for a bad item") {
  warpfit::api::Context context;
  std::string text;
  warpfit::api::JsonWriter json(text);
  const auto read = []() -> warpfit::api::Fields { throw warpfit::OutOfTime(); };
  CHECK_THROWS_AS(warpfit::api::write_batch_item(json, read, {}, context), warpfit::OutOfTime);
  CHECK(text.empty());
}
