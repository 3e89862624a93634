#pragma once

// What held the compiler to a number of registers. Advice on a cap must name the one that the kernel has.

#include <string_view>
#include <utility>

#include "core/util/numbers.hpp"

namespace warpfit::read {

enum class CapSource {
  none,
  launch_bounds,
  maxnreg,
  maxrregcount,
  maxnreg_or_maxrregcount,  // older cubins do not record the compiler's flags
};

// As JSON has them.
constexpr std::pair<CapSource, std::string_view> k_cap_source_names[] = {
    {CapSource::none, "nothing"},
    {CapSource::launch_bounds, "launch_bounds"},
    {CapSource::maxnreg, "maxnreg"},
    {CapSource::maxrregcount, "maxrregcount"},
    {CapSource::maxnreg_or_maxrregcount, "maxnreg_or_maxrregcount"},
};

struct RegisterCap {
  CapSource source = CapSource::none;
  Int registers = 0;  // with no cap, the most that the target has

  // __maxnreg__ overrides the flag too, so it is the right advice in either case.
  bool may_be_maxnreg() const {
    return source == CapSource::maxnreg || source == CapSource::maxnreg_or_maxrregcount;
  }
};

}  // namespace warpfit::read
