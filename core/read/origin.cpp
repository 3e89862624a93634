#include "core/read/origin.hpp"

#include <algorithm>
#include <utility>

#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

using KindName = std::pair<OriginKind, std::string_view>;

// Saved files hold these names.
constexpr KindName k_kind_names[] = {
    {OriginKind::cubin, "cubin"},           {OriginKind::ptx, "ptx"},
    {OriginKind::listing, "listing"},       {OriginKind::compiler_log, "compiler_log"},
    {OriginKind::linker_log, "linker_log"}, {OriginKind::profile, "profile"},
    {OriginKind::triton, "triton"},         {OriginKind::source_code, "source_code"},
    {OriginKind::trace, "trace"},           {OriginKind::recording, "recording"},
};

}  // namespace

Location Location::inside(std::string_view member_name) const {
  Location result = whole_file();
  result.member.emplace_back(member_name);
  return result;
}

Location Location::at_line(Int number) const {
  return {file, member, fatbin, number};
}

Location Location::without_ending() const {
  Location stem = whole_file();
  std::string& name = stem.member.empty() ? stem.file : stem.member.back();
  name.resize(stem_of(name).size());
  return stem;
}

std::string Location::text() const {
  std::string result = file;
  for (const std::string& name : member) {
    result.append("(").append(name).append(")");
  }
  if (fatbin > 0) {
    result.append("#").append(std::to_string(fatbin));
  }
  if (line > 0) {
    result.append(":").append(std::to_string(line));
  }
  return result;
}

std::size_t Location::bytes() const {
  std::size_t total = file.size();
  for (const std::string& name : member) {
    total += sizeof(std::string) + name.size();
  }
  return total;
}

std::string_view name_of(OriginKind kind) {
  return std::ranges::find(k_kind_names, kind, &KindName::first)->second;
}

std::optional<OriginKind> find_origin_kind(std::string_view name) {
  const KindName* found = std::ranges::find(k_kind_names, name, &KindName::second);
  if (found == std::end(k_kind_names)) {
    return std::nullopt;
  }
  return found->first;
}

std::string_view stem_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  const bool has_ending = dot != npos && name[dot] == '.';
  return has_ending ? name.substr(0, dot) : name;
}

}  // namespace warpfit::read
