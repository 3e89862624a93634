// Usage: launches time|memory
// For run.py: the microseconds of an empty launch at each line of input, or the memory of this process and
// its parent over ten million launches whose grid keeps changing.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>

__global__ void empty() {}

static long resident_kib(pid_t process) {
  long pages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> pages;
  return pages * getpagesize() / 1024;
}

static void print_times() {
  constexpr int k_launches = 10'000;
  for (std::string line; std::getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < k_launches; ++i) {
      empty<<<1, 32>>>();
    }
    cudaDeviceSynchronize();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    std::cout << time.count() / k_launches << std::endl;
  }
}

static void print_memory() {
  for (unsigned i = 1; i <= 10'000'000; ++i) {
    empty<<<dim3(1 + i % 97, 1 + i / 97 % 7), 32, i / 679>>>();
    if (i == 1'000'000 || i == 10'000'000) {
      std::printf("After %u launches: %ld KiB in the program, %ld KiB in warpfit\n", i,
                  resident_kib(getpid()), resident_kib(getppid()));
    }
  }
  cudaDeviceSynchronize();
}

int main(int /*count*/, char** words) {
  std::string(words[1]) == "time" ? print_times() : print_memory();
}
