#include "core/check/scope_index.hpp"

#include <random>

#include "tests/unit/check/builds.hpp"

using namespace warpfit;
using namespace warpfit::test;

TEST_CASE("words are found where they overlap, and where one ends in another") {
  const check::WordFinder finder({"he", "she", "his", "hers", "e"});
  CHECK(finder.find_in("ushers") == std::set<std::size_t>{0, 1, 3, 4});
  CHECK(finder.find_in("shis") == std::set<std::size_t>{2});
  CHECK(finder.find_in("").empty());
}

TEST_CASE("the index finds just the scopes that a search through all of them does") {
  const std::pair<const char*, const char*> names[] = {
      {"_ZN3lib7gemm_ntILi8ELi2EEEvPf", "void lib::gemm_nt<8, 2>(float*)"},
      {"_ZN3lib7gemm_ntILi8ELi22EEEvPf", "void lib::gemm_nt<8, 22>(float*)"},
      {"_Z3dotPKfj", "dot(float const*, unsigned int)"},
      {"_Z5otherI1AIS0_IiEEEvv", "void other<A<A<int> > >()"},
      {"_ZN12_GLOBAL__N_14workEPf", "(anonymous namespace)::work(float*)"},
      {"aaaab", "aaaab"}};
  std::vector<read::Kernel> kernels;
  for (const auto& [name, demangled] : names) {
    kernels.push_back({.name = name, .demangled = demangled});
  }

  // Parts of the names, with wildcards and spaces put in, and characters taken out.
  std::mt19937 random(1);
  std::vector<check::Rule> rules(1);
  while (rules.size() < 5'000) {
    const read::Kernel& kernel = kernels[random() % kernels.size()];
    std::string pattern = random() % 4 == 0 ? kernel.name : kernel.demangled;
    for (auto edits = random() % 5; edits > 0 && !pattern.empty(); --edits) {
      const char* const stand_ins[] = {"*", "?", " ", ""};
      const std::size_t length = random() % 2 == 0 ? random() % 2 : random() % pattern.size();
      pattern.replace(random() % pattern.size(), length, stand_ins[random() % 4]);
    }
    rules.push_back({.scope = {{pattern}}});
  }

  const auto index = check::ScopeIndex::of(rules);
  for (const read::Kernel& kernel : kernels) {
    std::vector<std::size_t> expected;
    for (std::size_t place = 0; place < rules.size(); ++place) {
      if (rules[place].scope.covers(kernel)) {
        expected.push_back(place);
      }
    }
    CHECK(expected.size() > 100);
    CHECK(index.covering(kernel) == expected);
  }
}
