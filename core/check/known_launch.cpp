#include "core/check/known_launch.hpp"

namespace warpfit::check {

std::string_view name_of(Trust trust) {
  switch (trust) {
    case Trust::rule: return "rule";
    case Trust::observed: return "observed";
    case Trust::required_block: return "required_block";
    case Trust::launch_bounds: return "launch_bounds";
    case Trust::guess: break;
  }
  return "guess";
}

std::string_view caveat_for(Trust trust) {
  if (trust == Trust::launch_bounds) {
    return " That block is assumed from the launch bounds.";
  }
  if (trust == Trust::guess) {
    return " That block is a guess: a rule or a recording would give the real one.";
  }
  return "";
}

KnownLaunch known_launch(model::Launch launch, const model::StatedLaunch& stated,
                         const read::KernelUse& use) {
  if (stated.has("block")) {
    return {launch, Trust::rule};
  }
  if (use.seen().block) {
    return {launch, Trust::observed};
  }
  if (launch.required_threads) {
    launch.block = launch.required_threads;
    return {launch, Trust::required_block};
  }
  // ptxas takes a bound that no block can reach.
  if (launch.max_threads && *launch.max_threads <= model::Generation().max_threads_per_block) {
    launch.set_threads(*launch.max_threads);
    return {launch, Trust::launch_bounds};
  }
  return {launch, Trust::guess};
}

}  // namespace warpfit::check
