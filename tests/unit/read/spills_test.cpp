#include "core/read/binary/spills.hpp"

#include <cstring>

#include "tests/unit/support.hpp"

using namespace warpfit;

namespace {

// `count` times "STL.64 [R1+0x260], R44" of sm_86, of which the first `listed` are listed.
auto decode_stores(std::uint32_t count, std::uint32_t listed, std::uint32_t kind = 1) {
  const std::uint64_t instruction[] = {0x0002602c01007387, 0x000fe20000100a00};
  std::string code(count * sizeof(instruction), 0);
  for (std::uint32_t i = 0; i < count; ++i) {
    std::memcpy(&code[i * sizeof(instruction)], instruction, sizeof(instruction));
  }
  std::string annotations(listed * std::size_t{8}, 0);
  for (std::uint32_t i = 0; i < listed; ++i) {
    const std::uint32_t annotation[] = {kind, 16 * i};
    std::memcpy(&annotations[i * sizeof(annotation)], annotation, sizeof(annotation));
  }
  return read::decode_spills(annotations, code, model::Encoding::volta);
}

}  // namespace

TEST_CASE("a list of spills whose size has wrapped gives no figure") {
  CHECK(decode_stores(8191, 8191).value().size() == 8191);
  CHECK(decode_stores(8191, 723).value().back().store_bytes == 8);
  CHECK(!decode_stores(8192 + 723, 723));
  CHECK(!decode_stores(8192, 0));
}

TEST_CASE("a list of spills that leads outside the code, or has another kind, gives no figure") {
  CHECK(!decode_stores(2, 3));
  CHECK(!decode_stores(2, 2, 2));
}
