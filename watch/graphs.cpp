#include "watch/graphs.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "watch/hash_table.hpp"
#include "watch/kernels.hpp"
#include "watch/launches.hpp"

namespace warpfit::watch {
namespace {

struct Node {
  Handle node;
  Handle top_node;  // itself, or the child graph's node that it is in
  Shape shape;
  std::uint32_t slot;
  bool is_enabled;
};

// In the order of cuGraphGetNodes. These are the library's only allocations, and go with the program's
// graphs.
struct Nodes {
  Node* all;
  std::size_t count;
  std::size_t last_found;

  std::span<Node> span() const { return {all, count}; }

  void add(const Node& node) {
    const bool is_full = (count & (count - 1)) == 0;
    void* room = is_full ? std::realloc(all, std::max<std::size_t>(2 * count, 1) * sizeof(Node)) : all;
    if (room != nullptr) {
      all = static_cast<Node*>(room);
      all[count++] = node;
    }
  }

  // A program mostly updates its nodes in order.
  Node* find(Handle node) {
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t place = (last_found + step) % count;
      if (all[place].node == node) {
        last_found = place;
        return &all[place];
      }
    }
    return nullptr;
  }
};

HashTable<Nodes, std::size_t{1} << 15U> instances;

Nodes* nodes_of(const Locked& /*locked*/, Handle instance) {
  return instances.find(hash_value(0, instance));
}

// `attributes` with the parameters' sizes.
Shape with_sizes(Shape attributes, const NodeParameters& parameters) {
  std::ranges::copy(parameters.grid, attributes.grid);
  std::ranges::copy(parameters.block, attributes.block);
  attributes.dynamic_shared = parameters.dynamic_shared;
  return attributes;
}

Shape attributes_of(Handle node) {
  static DriverCall get_attribute("cuGraphKernelNodeGetAttribute");
  Shape shape;
  for (const int id : {k_attribute_cooperative, k_attribute_cluster}) {
    if (AttributeValue value{}; node != nullptr && get_attribute(node, id, &value) == 0) {
      apply_attribute(id, value, shape);
    }
  }
  return shape;
}

bool get_parameters(Handle node, NodeParameters& parameters) {
  static DriverCall version_2("cuGraphKernelNodeGetParams_v2");
  static DriverCall version_1("cuGraphKernelNodeGetParams");
  return version_2(node, &parameters) == 0 || version_1(node, &parameters) == 0;
}

std::uint32_t note_parameters(Result result, const NodeParameters& parameters, const Shape& shape,
                              bool is_of_graph) {
  const bool names_function = parameters.function != nullptr;
  // The driver ignores the context beside a function, so it may hold anything.
  const InContext context(names_function ? nullptr : parameters.context);
  return note_node(result, names_function ? parameters.function : parameters.kernel, shape, is_of_graph);
}

void list_kernel_nodes(Result result, Handle graph, Handle top_node, Nodes& found);

void list_node(Result result, Handle node, Handle top_node, Nodes& found) {
  static DriverCall get_type("cuGraphNodeGetType");
  static DriverCall get_child("cuGraphChildGraphNodeGetGraph");
  int type = -1;
  get_type(node, &type);
  if (Handle child = nullptr; type == k_child_graph_node && get_child(node, &child) == 0) {
    list_kernel_nodes(result, child, top_node, found);
  }
  if (NodeParameters parameters{}; type == k_kernel_node && get_parameters(node, parameters)) {
    // A graph can span several devices.
    const InContext context(parameters.context);
    const Shape shape = with_sizes(attributes_of(node), parameters);
    found.add({node, top_node, shape, note_parameters(result, parameters, shape, true), true});
  }
}

void list_kernel_nodes(Result result, Handle graph, Handle top_node, Nodes& found) {
  static DriverCall get_nodes("cuGraphGetNodes");
  std::size_t count = 0;
  if (graph == nullptr || get_nodes(graph, static_cast<Handle*>(nullptr), &count) != 0 || count == 0) {
    return;
  }
  auto* nodes = static_cast<Handle*>(std::calloc(count, sizeof(Handle)));
  if (nodes != nullptr && get_nodes(graph, nodes, &count) == 0) {
    for (Handle node : std::span(nodes, count)) {
      list_node(result, node, top_node != nullptr ? top_node : node, found);
    }
  }
  std::free(nodes);
}

}  // namespace

NodeParameters from_version_1(const NodeParameters* parameters) {
  NodeParameters whole{};
  std::memcpy(&whole, parameters, offsetof(NodeParameters, kernel));
  return whole;
}

void note_node_set(Result result, Handle node, const NodeParameters& parameters) {
  note_parameters(result, parameters, with_sizes(attributes_of(node), parameters), false);
}

void note_node_attribute(Result result, Handle node, int id, const AttributeValue& value) {
  const bool decides_launch = id == k_attribute_cooperative || id == k_attribute_cluster;
  if (NodeParameters parameters{}; decides_launch && get_parameters(node, parameters)) {
    Shape shape = with_sizes(attributes_of(node), parameters);
    apply_attribute(id, value, shape);
    note_parameters(result, parameters, shape, false);
  }
}

void note_instance(Result result, const Handle* instance, Handle graph) {
  Nodes nodes{};
  list_kernel_nodes(result, graph, nullptr, nodes);
  if (result != 0) {
    note_failed_call(result, "cuGraphInstantiate");
  } else if (const Locked locked; Nodes* kept = instances.find_or_add(hash_value(0, *instance))) {
    std::swap(*kept, nodes);
  }
  std::free(nodes.all);
}

void note_instance_update(Handle instance, Handle graph, Handle node) {
  Nodes updates{};
  list_kernel_nodes(0, graph, nullptr, updates);
  const Locked locked;
  if (const Nodes* nodes = nodes_of(locked, instance)) {
    std::size_t next = 0;
    for (Node& each : nodes->span()) {
      if ((node == nullptr || each.top_node == node) && next < updates.count) {
        each.shape = updates.all[next].shape;
        each.slot = updates.all[next++].slot;
      }
    }
  }
  std::free(updates.all);
}

void note_instance_node_set(Result result, Handle instance, Handle node, const NodeParameters& parameters) {
  const auto with_node = [&](auto use) {
    const Locked locked;
    Nodes* nodes = nodes_of(locked, instance);
    if (Node* found = nodes != nullptr ? nodes->find(node) : nullptr) {
      use(*found);
    }
  };
  Shape shape;
  with_node([&](const Node& found) { shape = found.shape; });
  const std::uint32_t slot = note_parameters(result, parameters, with_sizes(shape, parameters), false);
  if (result == 0) {
    with_node([&](Node& found) { found.slot = slot; });
  }
}

void note_instance_node_enabled(Handle instance, Handle node, bool is_enabled) {
  const Locked locked;
  Nodes* nodes = nodes_of(locked, instance);
  if (Node* found = nodes != nullptr ? nodes->find(node) : nullptr) {
    found->is_enabled = is_enabled;
  }
}

void note_instance_launch(Result result, Handle instance) {
  if (result != 0) {
    return note_failed_call(result, "cuGraphLaunch");
  }
  const Locked locked;
  const Nodes* nodes = nodes_of(locked, instance);
  if (nodes == nullptr) {
    return count_launch(locked, k_no_slot);
  }
  for (const Node& node : nodes->span()) {
    if (node.is_enabled) {
      count_launch(locked, node.slot);
    }
  }
}

void note_instance_end(Handle instance) {
  const Locked locked;
  if (Nodes* nodes = nodes_of(locked, instance)) {
    std::free(nodes->all);
    *nodes = {};
  }
}

}  // namespace warpfit::watch
