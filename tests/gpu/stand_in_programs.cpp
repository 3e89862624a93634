// The stand-in driver's calls that only a watched program, or the library that watches it, makes.
#include <dlfcn.h>

#include <cstring>
#include <deque>

#include "tests/gpu/stand_in.hpp"

using namespace warpfit;
using namespace warpfit::stand_in;

namespace {

struct Node {
  Function* function;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void* unused[4];
};
using Graph = std::vector<Node*>;

template <typename Value>
Value* kept(Value value) {
  static std::deque<Value> all;
  return &all.emplace_back(std::move(value));
}

// Any fatbin is taken for tests/data/binaries/zstd.fatbin, with the registers that cuobjdump lists for sm_80
// and sm_90. A later GPU compiles its PTX, and for an earlier one it has no kernels.
Function* module_of_fatbin() {
  const int major = attached_gpu().arch.capability.major;
  const auto registers = [&](Int on_80, Int on_90) { return major > 9 ? 24 : major == 9 ? on_90 : on_80; };
  Function* module = kept(Function{"fatbin"});
  if (major >= 8) {
    module->kernels["_Z5plainPf"].launch = {.registers = registers(8, 10)};
    module->kernels["_Z7boundedPfi"].launch = {
        .registers = registers(12, 14), .static_shared_bytes = 400, .max_threads = 192};
    module->kernels["_ZN6shapes5stackIiLi24EEEvPT_i"] = {.launch = {.registers = 31}, .local_bytes = 96};
  }
  return module;
}

int result_of_node(const Node& node) {
  return result_of(*node.function, {node.grid[0], node.grid[1], node.grid[2], node.block[0], node.block[1],
                                    node.block[2], node.shared_bytes});
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuGetErrorName(int /*result*/, const char** name) {
  return give(name, "CUDA_ERROR");
}

int cuGetErrorString(int /*result*/, const char** words) {
  return give(words, "the stand-in refuses");
}

int cuModuleLoadData(Function** module, const char* image) {
  if (std::strncmp(image, "\x50\xed\x55\xba", 4) == 0) {
    *module = module_of_fatbin();
    return (*module)->kernels.empty() ? 209 : 0;
  }
  char log[100] = {};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};  // NOLINT(performance-no-int-to-ptr)
  return cuModuleLoadDataEx(module, image, 2, nullptr, values);
}

// As the real one, it fails only when a kernel is asked for.
int cuLibraryLoadData(Function** library, const void* /*image*/) {
  return give(library, module_of_fatbin());
}

int cuLibraryGetKernel(Function** kernel, Function* library, const char* name) {
  return library->kernels.empty() ? 209 : cuModuleGetFunction(kernel, library, name);
}

int cuKernelGetFunction(Function** function, Function* kernel) {
  return give(function, kernel);
}

int cuLaunchKernel_ptsz(Function* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                        unsigned bz, unsigned shared, void* stream, void** arguments, void** extra) {
  return cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra);
}

int cuGetProcAddress_v2(const char* name, void** address, int /*version*/, std::uint64_t flags,
                        int* /*status*/) {
  static void* const self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  // The watching library replaces the one that is called by name.
  static const auto real_dlsym =
      reinterpret_cast<decltype(&dlsym)>(dlsym(dlopen("libdl.so.2", RTLD_LAZY), "dlsym"));
  void* const found = real_dlsym(self, name);
  const bool is_per_thread = flags == 2 && std::strcmp(name, "cuLaunchKernel") == 0;
  return give(address, is_per_thread ? reinterpret_cast<void*>(cuLaunchKernel_ptsz) : found);
}

// Any stream but the default ones.
int cuStreamIsCapturing(void* stream, int* status) {
  return give(status, reinterpret_cast<std::uintptr_t>(stream) > 2);
}

int cuGraphCreate(Graph** graph) {
  return give(graph, kept(Graph()));
}

int cuGraphAddKernelNode_v2(Node** node, Graph* graph, void* /*after*/, std::size_t /*count*/,
                            const Node* given) {
  const int result = result_of_node(*given);
  return result != 0 ? result : give(node, graph->emplace_back(kept(*given)));
}

int cuGraphGetNodes(Graph* graph, Node** nodes, std::size_t* count) {
  if (nodes != nullptr) {
    std::ranges::copy(*graph, nodes);
  }
  return give(count, graph->size());
}

int cuGraphNodeGetType(Node* /*node*/, int* type) {
  return give(type, 0);
}

int cuGraphKernelNodeGetParams_v2(Node* node, Node* parameters) {
  return give(parameters, *node);
}

int cuGraphInstantiateWithFlags(Graph** instance, Graph* graph, unsigned long long /*flags*/) {
  return give(instance, kept(*graph));
}

int cuGraphExecKernelNodeSetParams_v2(Graph* /*instance*/, Node* /*node*/, const Node* given) {
  return result_of_node(*given);
}

int cuGraphLaunch(Graph* /*instance*/, void* /*stream*/) {
  return 0;
}

int cuLaunchGrid(Function* /*function*/, int /*width*/, int /*height*/) {
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
