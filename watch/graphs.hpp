#pragma once

// The kernel nodes of each executable graph, so that a launch of the graph counts for each of them. Called
// after the driver has answered, and only while is_watched().

#include "watch/driver.hpp"

namespace warpfit::watch {

// CUDA_KERNEL_NODE_PARAMS. Before CUDA 12 it ends with `extra`.
struct NodeParameters {
  Handle function;
  unsigned grid[3];
  unsigned block[3];
  unsigned dynamic_shared;
  void** arguments;
  void** extra;
  Handle kernel;
  Handle context;
};
NodeParameters from_version_1(const NodeParameters* parameters);

// CUgraphNodeParams, as far as it is read.
struct AnyNodeParameters {
  int type;
  int reserved[3];
  union {
    NodeParameters kernel;
    Handle child_graph;
  };
};
constexpr int k_kernel_node = 0;
constexpr int k_child_graph_node = 4;

// A node that is added to a graph, or changed in it. `node` is null where there is none yet.
void note_node_set(Result result, Handle node, const NodeParameters& parameters);
void note_node_attribute(Result result, Handle node, int id, const AttributeValue& value);

void note_instance(Result result, const Handle* instance, Handle graph);
// From a graph of the same form, for the whole instance or, with `node`, for that child graph.
void note_instance_update(Handle instance, Handle graph, Handle node);
void note_instance_node_set(Result result, Handle instance, Handle node, const NodeParameters& parameters);
void note_instance_node_enabled(Handle instance, Handle node, bool is_enabled);
void note_instance_launch(Result result, Handle instance);
void note_instance_end(Handle instance);

}  // namespace warpfit::watch
