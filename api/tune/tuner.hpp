#pragma once

// The compiles of tune.hpp for one GPU. Kernels whose choices take the same setting share a compile.

#include "api/tune/compiler.hpp"
#include "api/tune/tune.hpp"
#include "core/check/rule_launch.hpp"

namespace warpfit::api {

class Tuner {
 public:
  Tuner(Compiler& compiler, const TuneInput& input, const check::RuleLaunch& launch, TunedGpu& tuned)
      : m_compiler(compiler), m_input(input), m_launch(launch), m_tuned(tuned) {}

  // Adds a kernel as it is written. False where its block is not known.
  bool add(const read::Kernel& kernel);
  // Gives each kernel its further trials, and marks the unbeaten.
  void run();

 private:
  // One compile: the choice of each kernel that takes part, by its place.
  using Round = std::map<std::size_t, check::Choice>;
  using Rounds = std::map<FileSetting, Round>;

  void plan(std::size_t place, const check::Choice& choice, Rounds& rounds) const;
  void try_caps();
  void try_shared_spills();
  void compile(const FileSetting& setting, const Round& round);

  Compiler& m_compiler;
  const TuneInput& m_input;
  const check::RuleLaunch& m_launch;
  TunedGpu& m_tuned;
};

}  // namespace warpfit::api
