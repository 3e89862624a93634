#pragma once

// Bounds the computing time of one request, and ends work that nobody waits for. The server opens a budget,
// and every loop whose length the input decides calls check_budget(). Commands run without one.

#include <chrono>
#include <functional>
#include <mutex>
#include <stdexcept>

namespace warpfit {

// Neither is an InputError, so that no reader takes one for a damaged file, nor a batch for a bad item.
struct OutOfTime : std::runtime_error {
  OutOfTime() : std::runtime_error("The budget of computing time is spent.") {}
};
struct Abandoned : std::runtime_error {
  Abandoned() : std::runtime_error("Nobody waits for the answer.") {}
};

class WorkBudget {
 public:
  // `is_abandoned` is called some fifty times a second, by one thread at a time.
  WorkBudget(std::chrono::nanoseconds computing_time, std::function<bool()> is_abandoned)
      : m_left(computing_time), m_is_abandoned(std::move(is_abandoned)) {}

  // The budget that this thread is spending, or null.
  static WorkBudget* current();

  // While this lives, the thread's processor time comes out of `budget`, which may be null.
  class Spender {
   public:
    explicit Spender(WorkBudget* budget);
    Spender(const Spender&) = delete;
    ~Spender();

   private:
    friend class WorkBudget;
    friend void check_budget();
    void pay();
    void check();

    WorkBudget* m_budget;
    Spender* m_outer;
    std::chrono::nanoseconds m_paid_until{};  // on the thread's processor clock
    std::chrono::nanoseconds m_next_check{};
  };

 private:
  std::mutex m_mutex;
  std::chrono::nanoseconds m_left;
  std::function<bool()> m_is_abandoned;
};

// Throws OutOfTime or Abandoned. It costs a few nanoseconds, so it may stand in an inner loop.
void check_budget();

}  // namespace warpfit
