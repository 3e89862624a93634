#pragma once

// What a rules file allows, each with its reason: findings about some kernels, or input that was not read.

#include <string>
#include <string_view>
#include <vector>

#include "core/check/finding.hpp"
#include "core/check/scope_index.hpp"
#include "core/read/build.hpp"

namespace warpfit::check {

struct Exception {
  int line = 0;
  Scope scope;
  std::vector<std::string> kinds;   // of Finding; none: all
  std::vector<std::string> unread;  // patterns of files. An exception that has them is about no kernel.
  std::string reason;
};

struct AcceptedLoss {
  read::Loss loss;
  std::string reason;
};

// Applies exceptions, and remembers which were needed.
class Exceptions {
 public:
  explicit Exceptions(std::vector<Exception> all = {});

  // The places of those whose patterns cover the kernel. They hold for all findings about that name.
  std::vector<std::size_t> naming(const read::Kernel& kernel) const { return m_index.covering(kernel); }

  // The first of `named` that allows a finding of this kind, or null. `gpu` is null for the kernel's own
  // target.
  const Exception* excuse(const std::vector<std::size_t>& named, std::string_view kind,
                          const read::Kernel& kernel, const model::Gpu* gpu);

  // No gate passes over input that was not read, so this throws InputError, saying what to do, unless an
  // exception accepts each loss.
  std::vector<AcceptedLoss> accept(const std::vector<read::Loss>& losses);

  std::vector<int> unused_lines() const;

 private:
  const Exception* exception_for(const read::Location& location);

  std::vector<Exception> m_all;
  ScopeIndex m_index;
  std::vector<bool> m_used;
};

}  // namespace warpfit::check
