#include "watch/launches.hpp"

#include <bit>
#include <tuple>

#include "watch/hash_table.hpp"
#include "watch/kernels.hpp"

namespace warpfit::watch {
namespace {

HashTable<std::uint32_t, k_slots> slot_of_launch;
HashTable<std::uint32_t, k_slots> exact_launches_of_kernel;
std::uint32_t slots_used = 0;

// A failure still finds a slot after all others are taken.
constexpr std::uint32_t k_slots_for_failures = 4096;

// Launches are of like size where these figures have as many binary digits. A grid's limits are one less than
// a power of two, so no group lies across one.
Shape size_class(Shape shape) {
  for (std::uint32_t* figure : {&shape.grid[0], &shape.grid[1], &shape.grid[2], &shape.dynamic_shared}) {
    *figure = static_cast<std::uint32_t>(std::bit_width(*figure));
  }
  return shape;
}

auto demand_of(const Shape& shape) {
  return std::tuple(shape.dynamic_shared, 1.0 * shape.grid[0] * shape.grid[1] * shape.grid[2]);
}

std::uint32_t add_slot(const Locked& locked, Id key, Event event, const char* words, bool is_group) {
  if (slots_used >= (event.result != 0 ? k_slots : k_slots - k_slots_for_failures)) {
    return k_no_slot;
  }
  event.slot = slots_used++;
  *slot_of_launch.find_or_add(key) = event.slot;
  locked.table().slots[event.slot] = {0, event.shape, is_group ? 1U : 0U};
  locked.send(event, {}, words);
  return event.slot;
}

std::uint32_t find_slot(const Locked& locked, const KernelState& state, const Event& event,
                        const char* words) {
  const Id outcome = mixed(mixed(state.hash, static_cast<Id>(event.result)), static_cast<Id>(event.value));
  const Id key = hash_value(outcome, event.shape);
  if (const std::uint32_t* slot = slot_of_launch.find(key)) {
    return *slot;
  }
  std::uint32_t* exact = exact_launches_of_kernel.find_or_add(outcome);
  if (exact != nullptr && *exact < k_exact_launches) {
    ++*exact;
    return add_slot(locked, key, event, words, false);
  }
  const Id group = hash_value(~outcome, size_class(event.shape));
  const std::uint32_t* slot = slot_of_launch.find(group);
  if (slot == nullptr) {
    return add_slot(locked, group, event, words, true);
  }
  Shape& largest = locked.table().slots[*slot].shape;
  if (demand_of(largest) < demand_of(event.shape)) {
    largest = event.shape;
  }
  return *slot;
}

enum class Use { launch, node, node_of_graph };

std::uint32_t note(Result result, Handle function, const Shape& shape, int device, Use use) {
  const KernelState state = state_of(function, device, result);
  const Event event{.kind = EventKind::launch,
                    .result = result,
                    .device = device,
                    .kernel = state.kernel,
                    .value = use == Use::node_of_graph && result != 0 ? 1 : 0,
                    .figures = state.figures,
                    .shape = shape};
  const ErrorWords words = ask_words(result);
  const Locked locked;
  const std::uint32_t slot = find_slot(locked, state, event, words.text);
  if (use == Use::launch || result != 0) {
    count_launch(locked, slot);
  }
  return slot;
}

}  // namespace

void note_launch(Result result, Handle function, const Shape& shape, Handle stream) {
  const Use use = result == 0 && is_capturing(stream) ? Use::node : Use::launch;
  if (const int device = current_device(); device != k_no_device) {
    note(result, function, shape, device, use);
    return;
  }
  // A CUkernel needs no current context, and then runs in its stream's.
  const InContext context(result == 0 ? context_of(stream) : nullptr);
  note(result, function, shape, current_device(), use);
}

std::uint32_t note_node(Result result, Handle function, const Shape& shape, bool is_of_graph) {
  return note(result, function, shape, current_device(), is_of_graph ? Use::node_of_graph : Use::node);
}

void count_launch(const Locked& locked, std::uint32_t slot) {
  Table& table = locked.table();
  ++(slot == k_no_slot ? table.uncounted : table.slots[slot].count);
}

}  // namespace warpfit::watch
