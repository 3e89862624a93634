#pragma once

// Counts launches in the table that the watcher shares. Called only while is_watched().

#include "watch/connection.hpp"
#include "watch/driver.hpp"

namespace warpfit::watch {

constexpr std::uint32_t k_no_slot = k_slots;

// A launch on a stream. One that is captured counts when its graph is launched.
void note_launch(Result result, Handle function, const Shape& shape, Handle stream);

// A kernel node, in the current context. `is_of_graph` marks a result that another node may have caused.
std::uint32_t note_node(Result result, Handle function, const Shape& shape, bool is_of_graph);

void count_launch(const Locked& locked, std::uint32_t slot);

}  // namespace warpfit::watch
