#pragma once

// The two things that inputs tell about a program: its compiled kernels, and the launches that they were seen
// with. join.hpp puts together what several inputs say of one kernel.

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/compatibility.hpp"
#include "core/model/gpu.hpp"
#include "core/model/launch_fields.hpp"
#include "core/read/origin.hpp"
#include "core/read/register_cap.hpp"
#include "core/read/source_map.hpp"

namespace warpfit::read {

// How a kernel was launched. It holds whatever the target, so a launch seen on one GPU can be judged on
// another.
struct ObservedLaunch {
  std::optional<model::Dim3> block;
  std::optional<model::Dim3> grid;
  std::optional<Int> dynamic_shared_bytes;
  std::optional<model::Dim3> cluster;  // as an attribute of the launch
  Origin origin;

  // What was set for the kernel or the launch. Only a recording shows all of these, so that in one a missing
  // opt-in means that there was none.
  std::optional<Int> max_dynamic_shared_bytes;
  std::optional<Int> carveout_percent;
  model::CacheConfig cache_config = model::CacheConfig::none;
  bool non_portable_cluster = false;
  bool cooperative = false;

  std::optional<int> driver_error;     // the CUresult, which is 0 where it launched
  std::optional<Int> count;            // of the launches that were alike
  std::optional<double> microseconds;  // of them all together

  // Static and dynamic together, as PyTorch gives them. The join turns it into the two where it can, so a
  // launch has this or dynamic_shared_bytes.
  std::optional<Int> total_shared_bytes;

  // From Triton's metadata.
  std::optional<Int> stages;
  std::optional<Int> tmem_columns;
  std::string configuration;  // what tells it from the kernel's others, such as "4 warps, 3 stages"; or empty

  bool knows_shared() const { return dynamic_shared_bytes || total_shared_bytes; }
  // For another record of the same launch.
  void add_up(const ObservedLaunch& other);
};

// Compiled code for one target. What no input says is nullopt.
struct Kernel {
  std::string name;       // as in the file
  std::string demangled;  // the same as `name` where that is not mangled
  std::optional<model::Target> target;
  bool is_ptx = false;       // not yet through register allocation
  bool provisional = false;  // relocatable code, whose figures linking can still raise
  // The program made or chose this code at run time, for the GPU that it ran on. On another it has other
  // code.
  bool is_jit = false;

  Origin origin;
  std::vector<Origin> other_origins;  // of the inputs that were joined to it, one of each kind

  // A figure that is added here gets a row in for_each_figure.
  std::optional<Int> registers;
  std::optional<Int> static_shared_bytes;  // without the driver's reserved part
  std::optional<Int> stack_bytes;
  std::optional<Int> local_bytes;
  std::optional<Int> spill_store_bytes;
  std::optional<Int> spill_load_bytes;
  std::optional<Int> barriers;
  std::optional<Int> parameter_bytes;
  std::optional<Int> max_threads;
  std::optional<model::Dim3> required_threads;
  std::optional<model::Dim3> cluster;

  // The part of spill_bytes() that is in functions which it calls. A cubin knows it. A log lists those
  // functions apart, so figures without this leave them out.
  std::optional<Int> callee_spill_bytes;
  std::optional<RegisterCap> cap;               // nullopt where the input does not show whether there is one
  std::shared_ptr<const SourceMap> source_map;  // null unless Options::source_lines found one
  bool is_estimate = false;  // of PTX: the figures are ptxas's, and the driver's may differ

  // Shared between copies, since a kernel can have thousands and each finding about it holds a copy.
  std::shared_ptr<const std::vector<ObservedLaunch>> shared_launches;

  std::span<const ObservedLaunch> launches() const;
  void set_launches(std::vector<ObservedLaunch> all);

  // Of its names, and of the locations that it and its launches have.
  std::size_t text_bytes() const;

  bool has_origin(OriginKind kind) const;
  // Whether a missing launch bound, required block or cluster means that there is none. Logs do not show
  // them.
  bool shows_bounds() const { return has_origin(OriginKind::cubin) || has_origin(OriginKind::ptx); }

  std::optional<model::Code> code() const;
  // Stores and loads together.
  std::optional<Int> spill_bytes() const;

  // The model's question for this kernel. A launch that did run implies the opt-ins that it needs; one in
  // source code does not, and a recording has the real ones.
  model::Launch launch(const ObservedLaunch* observed = nullptr) const;

  // `gpu` as this code sees it: code for an `a` target may declare more static shared memory.
  model::Gpu on(model::Gpu gpu) const;
  // The GPU of its own target, where the tables have that.
  std::optional<model::Gpu> own_gpu() const;
};

// For a message about spills that are not known.
constexpr std::string_view k_where_spills_are =
    "A cubin lists them from CUDA 12.6 on, up to 8,191 instructions. Otherwise give the log of -Xptxas -v "
    "too.";

struct KernelFigure {
  enum class Kind {
    linked,    // linking can raise it
    compiled,  // final once the file is compiled
    bound,     // as `compiled`, and see Kernel::shows_bounds
  };

  std::string_view key;    // in JSON and CSV
  std::string_view words;  // in a sentence
  Kind kind;
};

// The one list of a kernel's figures, from which saving, reading back, joining and comparing are made. Calls
// `visit(figure, member)`, where the member points to an optional number or an optional shape.
template <typename Visit>
void for_each_figure(Visit visit) {
  using enum KernelFigure::Kind;
  visit(KernelFigure{"registers", "registers", linked}, &Kernel::registers);
  visit(KernelFigure{"static_shared", "static shared", linked}, &Kernel::static_shared_bytes);
  visit(KernelFigure{"stack", "stack", linked}, &Kernel::stack_bytes);
  visit(KernelFigure{"local", "local", linked}, &Kernel::local_bytes);
  visit(KernelFigure{"spill_stores", "spill stores", compiled}, &Kernel::spill_store_bytes);
  visit(KernelFigure{"spill_loads", "spill loads", compiled}, &Kernel::spill_load_bytes);
  visit(KernelFigure{"barriers", "barriers", linked}, &Kernel::barriers);
  visit(KernelFigure{"max_threads", "launch bounds", bound}, &Kernel::max_threads);
  visit(KernelFigure{"required_threads", "required block", bound}, &Kernel::required_threads);
  visit(KernelFigure{"cluster", "cluster", bound}, &Kernel::cluster);
  visit(KernelFigure{"parameter_bytes", "parameter bytes", compiled}, &Kernel::parameter_bytes);
}

// All figures as plain numbers, for sorting and for telling copies apart. Unknown is -1.
using FigureKey = std::vector<Int>;
FigureKey figure_key(const Kernel& kernel);
FigureKey figure_key(const ObservedLaunch& launch);  // without its count and time

// A kernel with one of its launches, or with none where it has none. This is one row of a list, and one case
// for a rule. It points into the kernel, and must not outlive it.
struct KernelUse {
  const Kernel* kernel = nullptr;
  const ObservedLaunch* observed = nullptr;

  model::Launch launch() const { return kernel->launch(observed); }
  // The same, with only the fields that the input knows.
  model::StatedLaunch known_launch() const;
  // The observed launch, or one of which nothing is known.
  const ObservedLaunch& seen() const;
  // The code's own cluster, or else the launch's.
  std::optional<model::Dim3> cluster() const { return kernel->cluster ? kernel->cluster : seen().cluster; }
  // Static and dynamic together, as far as either is known.
  std::optional<Int> shared_bytes() const;
  // A member that for_each_figure gives, as it is in this use.
  std::optional<Int> figure(std::optional<Int> Kernel::*member) const { return kernel->*member; }
  std::optional<model::Dim3> figure(std::optional<model::Dim3> Kernel::*member) const {
    return member == &Kernel::cluster ? cluster() : kernel->*member;
  }
  // Where the user finds this row.
  const Location& location() const;

  bool operator==(const KernelUse&) const = default;
};

std::vector<KernelUse> uses_of(std::span<const Kernel> kernels);
inline std::vector<KernelUse> uses_of(const Kernel& kernel) {
  return uses_of(std::span(&kernel, 1));
}

}  // namespace warpfit::read
