#pragma once

// Counts each change that diff.cpp finds, applies the exceptions to it, and keeps the gravest.

#include "core/check/diff.hpp"
#include "core/check/shortlist.hpp"

namespace warpfit::check {

class ChangeList {
 public:
  // `exceptions` is null but for a gate, which has no use for harmless changes.
  ChangeList(Diff& diff, Exceptions* exceptions) : m_diff(diff), m_exceptions(exceptions) {}

  void add(Change change, const model::Gpu* gpu);
  // Null where none allows it.
  const Exception* excuse(std::string_view kind, const read::Kernel& kernel, const model::Gpu* gpu);
  // Hands the changes to the Diff.
  void finish();

 private:
  Priority count(Finding& finding, const model::Gpu* gpu);

  Diff& m_diff;
  Exceptions* m_exceptions;
  Shortlist<Change> m_listed;
};

}  // namespace warpfit::check
