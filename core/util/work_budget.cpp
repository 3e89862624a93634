#include "core/util/work_budget.hpp"

#include <ctime>
#include <utility>

namespace warpfit {
namespace {

// The processor's clock takes a system call, so it is read only this often.
constexpr std::chrono::milliseconds k_time_between_checks{20};

thread_local WorkBudget::Spender* thread_spender = nullptr;

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

WorkBudget* WorkBudget::current() {
  return thread_spender != nullptr ? thread_spender->m_budget : nullptr;
}

WorkBudget::Spender::Spender(WorkBudget* budget) : m_budget(budget), m_outer(thread_spender) {
  if (m_budget != nullptr) {
    thread_spender = this;
    m_paid_until = time_on(CLOCK_THREAD_CPUTIME_ID);
    m_next_check = time_on(CLOCK_MONOTONIC_COARSE) + k_time_between_checks;
  }
}

WorkBudget::Spender::~Spender() {
  if (m_budget != nullptr) {
    pay();
    thread_spender = m_outer;
  }
}

void WorkBudget::Spender::pay() {
  const std::chrono::nanoseconds now = time_on(CLOCK_THREAD_CPUTIME_ID);
  const std::lock_guard lock(m_budget->m_mutex);
  m_budget->m_left -= now - std::exchange(m_paid_until, now);
}

void WorkBudget::Spender::check() {
  const std::chrono::nanoseconds now = time_on(CLOCK_MONOTONIC_COARSE);
  if (now < m_next_check) {
    return;
  }
  pay();
  const std::lock_guard lock(m_budget->m_mutex);
  if (m_budget->m_left.count() < 0) {
    throw OutOfTime();
  }
  if (m_budget->m_is_abandoned()) {
    throw Abandoned();
  }
  m_next_check = now + k_time_between_checks;
}

void check_budget() {
  if (thread_spender != nullptr) {
    thread_spender->check();
  }
}

}  // namespace warpfit
