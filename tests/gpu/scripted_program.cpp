// Usage: scripted-program STEP...
// A CUDA program for the tests of `run`, which does what its arguments say, such as "kernel plain" and
// "launch 4 1x2 0". steps() lists the steps. It prints each result other than 0, and checks none.
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>
#include <vector>

#include "watch/graphs.hpp"
#include "watch/runtime.hpp"

// The runtime's way to hold a fatbin.
asm(".section .rodata\n.balign 8\nown_fatbin: .incbin \"" FATBIN "\"\n.previous");
extern "C" const char own_fatbin[];

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cudaLaunchKernel(void*, warpfit::watch::Dim3, warpfit::watch::Dim3, void**, std::size_t, void*)
    __attribute__((weak));
extern "C" int cuLaunchKernel(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                              void*, void**, void**) __attribute__((weak));
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace warpfit::watch;
using Words = std::istringstream;

Handle driver = nullptr;
bool asks_driver = false;
std::uint64_t lookup_flags = 0;
Handle module = nullptr;
bool is_library = false;
Handle function = nullptr;
Handle graph = nullptr;
Handle node = nullptr;
Handle instance = nullptr;
Handle const none = nullptr;

void* address_of(const char* name) {
  void* address = dlsym(driver, asks_driver ? "cuGetProcAddress_v2" : name);
  if (asks_driver) {
    using Lookup = int (*)(const char*, void**, int, std::uint64_t, int*);
    reinterpret_cast<Lookup>(address)(name, &address, 13000, lookup_flags, nullptr);
  }
  return address;
}

template <typename... Arguments>
void call(const char* name, Arguments... arguments) {
  if (const int result = reinterpret_cast<int (*)(Arguments...)>(address_of(name))(arguments...)) {
    std::cout << name << ' ' << result << std::endl;
  }
}

template <typename Value = std::string>
Value next(Words& words) {
  Value value{};
  words >> value;
  return value;
}

void read_shape(Words& words, unsigned (&sizes)[3]) {
  Words shape(next(words) + "x1x1");
  char cross = 0;
  shape >> sizes[0] >> cross >> sizes[1] >> cross >> sizes[2];
}

// GRID BLOCK [SHARED]
NodeParameters read_launch(Words& words) {
  NodeParameters launch{function};
  read_shape(words, launch.grid);
  read_shape(words, launch.block);
  words >> launch.dynamic_shared;
  return launch;
}

void launch_on(Handle stream, const NodeParameters& launch) {
  call("cuLaunchKernel", function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
       launch.block[1], launch.block[2], launch.dynamic_shared, stream, none, none);
}

void add_node(const NodeParameters& launch) {
  if (graph == nullptr) {
    call("cuGraphCreate", &graph);
  }
  call("cuGraphAddKernelNode_v2", &node, graph, none, std::size_t{0}, &launch);
}

void open_driver(Words& words) {
  driver = dlopen(next(words).c_str(), RTLD_NOW);
  asks_driver = static_cast<bool>(words >> lookup_flags);
  call("cuInit", 0U);
}

void load_file(Words& words) {
  std::ostringstream bytes;
  bytes << std::ifstream(next(words)).rdbuf();
  is_library = false;
  call("cuModuleLoadData", &module, bytes.str().c_str());
}

void load_own_fatbin(Words& /*words*/) {
  static const struct {
    unsigned magic = 0x466243b1;
    unsigned version = 1;
    const char* fatbin = own_fatbin;
  } wrapper;
  is_library = true;
  call("cuLibraryLoadData", &module, &wrapper, none, none, 0U, none, none, 0U);
}

void launch_with_attribute(Words& words) {
  LaunchAttribute attribute{next(words) == "cluster" ? k_attribute_cluster : k_attribute_cooperative,
                            {{next<unsigned>(words), 1, 1}}};
  const NodeParameters launch = read_launch(words);
  const LaunchConfig config{{launch.grid[0], 1, 1}, {launch.block[0], 1, 1}, 0, nullptr, &attribute, 1};
  call("cuLaunchKernelEx", &config, function, none, none);
}

// COUNT GRID BLOCK: in each of four threads, or with the grid's x growing.
void launch_in_threads(Words& words) {
  const auto count = next<int>(words);
  const NodeParameters launch = read_launch(words);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < count; ++i) {
        launch_on(nullptr, launch);
      }
    });
  }
}

void launch_growing(Words& words) {
  const auto count = next<int>(words);
  NodeParameters launch = read_launch(words);
  for (int i = 0; i < count; ++i, ++launch.grid[0]) {
    launch_on(nullptr, launch);
  }
}

// As the runtime of this CUDA version does.
void start_runtime(Words& words) {
  asks_driver = false;
  void* address = nullptr;
  call("cuGetProcAddress_v2", "cuInit", &address, 2000, std::uint64_t{0}, none);
  call("cuGetProcAddress_v2", "cuGetExportTable", &address, next<int>(words), std::uint64_t{0}, none);
  call("cuInit", 0U);
}

void launch_by_runtime(Words& words) {
  std::cout << cudaLaunchKernel(&function, {1, 1, 1}, {next<unsigned>(words), 1, 1}, nullptr, 0, none)
            << std::endl;
}

void close_descriptors(Words& /*words*/) {
  for (int number = 3; number < 100; ++number) {
    close(number);
  }
}

const std::map<std::string, std::function<void(Words&)>>& steps() {
  static const std::map<std::string, std::function<void(Words&)>> all{
      {"open", open_driver},  // FILE [FLAGS of cuGetProcAddress]
      {"device", [](Words& words) { call("cuDevicePrimaryCtxRetain", &node, next<int>(words)); }},
      {"load", load_file},
      {"register", load_own_fatbin},
      {"kernel",
       [](Words& words) {
         call(is_library ? "cuLibraryGetKernel" : "cuModuleGetFunction", &function, module,
              next(words).c_str());
       }},
      {"opt-in", [](Words& words) { call("cuFuncSetAttribute", function, 8, next<int>(words)); }},
      {"launch", [](Words& words) { launch_on(nullptr, read_launch(words)); }},
      {"linked",
       [](Words& /*words*/) { cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, none, nullptr, nullptr); }},
      {"extended", launch_with_attribute},  // cluster|cooperative VALUE GRID BLOCK
      {"start-runtime", start_runtime},
      {"runtime", launch_by_runtime},
      {"threads", launch_in_threads},
      {"growing", launch_growing},
      {"legacy", [](Words& /*words*/) { call("cuLaunchGrid", function, 1, 1); }},
      {"node", [](Words& words) { add_node(read_launch(words)); }},
      {"capture",
       [](Words& words) {
         const NodeParameters launch = read_launch(words);
         launch_on(&graph, launch);
         add_node(launch);
       }},
      {"instantiate", [](Words& /*words*/) { call("cuGraphInstantiateWithFlags", &instance, graph, 0ULL); }},
      {"update",
       [](Words& words) {
         const NodeParameters launch = read_launch(words);
         call("cuGraphExecKernelNodeSetParams_v2", instance, node, &launch);
       }},
      {"replay", [](Words& /*words*/) { call("cuGraphLaunch", instance, none); }},
      {"next",
       [](Words& words) { std::cout << (dlsym(RTLD_NEXT, next(words).c_str()) != nullptr) << std::endl; }},
      {"any",
       [](Words& words) { std::cout << (dlsym(RTLD_DEFAULT, next(words).c_str()) != nullptr) << std::endl; }},
      {"close", close_descriptors},
      {"wait",
       [](Words& /*words*/) {
         std::cout << "waiting" << std::endl;
         std::cin.get();
       }},
      {"raise", [](Words& words) { std::raise(next<int>(words)); }},
      {"exit", [](Words& words) { _exit(next<int>(words)); }}};
  return all;
}

}  // namespace

int main(int count, char** arguments) {
  for (int i = 1; i < count; ++i) {
    Words words(arguments[i]);
    steps().at(next(words))(words);
  }
  _exit(0);  // before a sanitizer calls the driver's modules leaks
}
