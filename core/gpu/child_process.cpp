// The child's side of child_driver.hpp: it answers each request from the real driver, until its parent goes.

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "core/gpu/channel.hpp"
#include "core/gpu/child_driver.hpp"
#include "core/gpu/cuda_driver.hpp"
#include "core/util/error.hpp"

namespace warpfit::gpu {
namespace {

// A server's sockets would stay open for as long as the child had them.
void close_inherited_files() {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, k_child_socket + 1, ~0U, 0) == 0) {
    return;
  }
#endif
  const long files = std::min(sysconf(_SC_OPEN_MAX), 65536L);
  for (int file = k_child_socket + 1; file < files; ++file) {
    close(file);
  }
}

// Even where the main thread hangs in the driver, the child does not outlive its parent.
void exit_with_parent() {
  pollfd parent{k_child_socket, POLLRDHUP, 0};
  while (poll(&parent, 1, -1) <= 0) {
  }
  _exit(0);
}

DriverReply answer(Driver& driver, std::string_view line, std::string_view image) {
  try {
    const DriverRequest request = decode_request(line);
    if (request.trial) {
      return {.trial = driver.run(*request.trial)};
    }
    if (request.image) {
      return {.image = driver.examine(request.image->device, image, request.image->kernels)};
    }
    return {.devices = driver.devices()};
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

}  // namespace

void serve_parent() {
  struct stat status {};
  if (fstat(k_child_socket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("", "This command is warpfit's own, for its driver process.");
  }
  close_inherited_files();
  prctl(PR_SET_NAME, "warpfit-driver");
  // Neither probes nor users' code should be left on disk, in a core file or in the JIT's cache.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  setenv("CUDA_CACHE_DISABLE", "1", 0);
  // The first two would hold the driver to the PTX of a user's image, whatever machine code that has. The
  // others would keep it from compiling the probes.
  for (const char* name :
       {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    unsetenv(name);
  }
  std::thread(exit_with_parent).detach();

  const auto driver = make_cuda_driver();
  const GiveUp never = [] { return false; };
  for (;;) {
    std::string line;
    std::string image;
    if (receive_frame(k_child_socket, line, never) != Transfer::done ||
        receive_frame(k_child_socket, image, never) != Transfer::done ||
        send_frame(k_child_socket, encode(answer(*driver, line, image)), never) != Transfer::done) {
      _exit(0);
    }
  }
}

}  // namespace warpfit::gpu
