#pragma once

// A counting semaphore whose handle frees its places. It bounds uploads, batches and answers in intake.hpp.

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "core/util/work_budget.hpp"

namespace warpfit::http {

class Slots {
  struct Release {
    std::size_t count;
    void operator()(Slots* slots) const {
      const std::lock_guard lock(slots->m_mutex);
      slots->m_free += count;
      slots->m_freed.notify_all();
    }
  };

 public:
  using Slot = std::unique_ptr<Slots, Release>;

  explicit Slots(std::size_t count) : m_all(count), m_free(count) {}

  // Takes `count` places, or all where there are fewer. Empty where they did not come free in time. Throws
  // Abandoned where the client leaves meanwhile.
  Slot take(std::size_t count, std::chrono::milliseconds longest_wait) {
    constexpr std::chrono::milliseconds k_time_between_looks{100};
    count = std::min(count, m_all);
    const auto deadline = std::chrono::steady_clock::now() + longest_wait;
    std::unique_lock lock(m_mutex);
    while (!m_freed.wait_for(lock, k_time_between_looks, [&] { return m_free >= count; })) {
      check_budget();
      if (std::chrono::steady_clock::now() >= deadline) {
        return nullptr;
      }
    }
    m_free -= count;
    return {this, {count}};
  }

  // Gives back all but `count` of a slot's places.
  static void shrink(Slot& slot, std::size_t count) {
    if (std::size_t& held = slot.get_deleter().count; slot && held > count) {
      Release{held - count}(slot.get());
      held = count;
    }
  }

 private:
  std::mutex m_mutex;
  std::condition_variable m_freed;
  std::size_t m_all;
  std::size_t m_free;
};

}  // namespace warpfit::http
