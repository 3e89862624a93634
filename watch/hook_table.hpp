// The driver's calls that are watched, one row each: its name, its parameters, its arguments, and what is
// noted once the driver has given its `result`. hooks.cpp includes this twice, to define the calls and to
// list them.

// NOLINTBEGIN(misc-definitions-in-headers)
// clang-format off

// Loading, and what is set on a kernel
WARPFIT_HOOK(cuInit,
  (unsigned flags), (flags),
  if (result != 0) { note_failed_call(result, "cuInit"); } else { note_driver_start(__builtin_return_address(0)); })
WARPFIT_HOOK(cuModuleLoad,
  (Handle* module, const char* path), (module, path),
  note_load(result, module, image_from_file(path)))
WARPFIT_HOOK(cuModuleLoadData,
  (Handle* module, const void* image), (module, image),
  note_load(result, module, image_from_memory(image, result, __builtin_return_address(0))))
WARPFIT_HOOK(cuModuleLoadDataEx,
  (Handle* module, const void* image, unsigned count, void* options, void** values), (module, image, count,
   options, values),
  note_load(result, module, image_from_memory(image, result, __builtin_return_address(0))))
WARPFIT_HOOK(cuModuleLoadFatBinary,
  (Handle* module, const void* image), (module, image),
  note_load(result, module, image_from_memory(image, result, __builtin_return_address(0))))
WARPFIT_HOOK(cuLibraryLoadData,
  (Handle* module, const void* image, void* jit_options, void** jit_values, unsigned jit_count, void* options,
   void** values, unsigned count), (module, image, jit_options, jit_values, jit_count, options, values,
   count),
  note_load(result, module, image_from_memory(image, result, __builtin_return_address(0))))
WARPFIT_HOOK(cuLibraryLoadFromFile,
  (Handle* module, const char* path, void* jit_options, void** jit_values, unsigned jit_count, void* options,
   void** values, unsigned count), (module, path, jit_options, jit_values, jit_count, options, values, count),
  note_load(result, module, image_from_file(path)))
WARPFIT_HOOK(cuModuleGetFunction,
  (Handle* function, Handle module, const char* name), (function, module, name),
  note_lookup(result, function, module, name, false))
WARPFIT_HOOK(cuLibraryGetKernel,
  (Handle* kernel, Handle library, const char* name), (kernel, library, name),
  note_lookup(result, kernel, library, name, true))
WARPFIT_HOOK(cuLibraryGetModule,
  (Handle* module, Handle library), (module, library),
  note_alias(result, module, library))
WARPFIT_HOOK(cuKernelGetFunction,
  (Handle* function, Handle kernel), (function, kernel),
  note_alias(result, function, kernel))
WARPFIT_HOOK(cuFuncSetAttribute,
  (Handle function, int attribute, int value), (function, attribute, value),
  note_attribute(result, function, attribute, value, k_no_device))
WARPFIT_HOOK(cuKernelSetAttribute,
  (int attribute, int value, Handle kernel, int device), (attribute, value, kernel, device),
  note_attribute(result, kernel, attribute, value, device))
WARPFIT_HOOK(cuFuncSetCacheConfig,
  (Handle function, int config), (function, config),
  if (result == 0) { note_cache_config(function, config); })
WARPFIT_HOOK(cuKernelSetCacheConfig,
  (Handle kernel, int config, int device), (kernel, config, device),
  if (result == 0) { note_cache_config(kernel, config); })
WARPFIT_HOOK(cuCtxSetCacheConfig,
  (int config), (config),
  if (result == 0) { note_cache_config(nullptr, config); })

// Launches. A call with _ptsz takes the null stream to be the thread's own
WARPFIT_HOOK(cuLaunchKernel,
  (Handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned
   shared, Handle stream, void** arguments, void** extra), (function, gx, gy, gz, bx, by, bz, shared, stream,
   arguments, extra),
  note_launch(result, function, {{gx, gy, gz}, {bx, by, bz}, shared}, stream))
WARPFIT_HOOK(cuLaunchCooperativeKernel,
  (Handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned
   shared, Handle stream, void** arguments), (function, gx, gy, gz, bx, by, bz, shared, stream, arguments),
  note_launch(result, function, {{gx, gy, gz}, {bx, by, bz}, shared, {}, 1}, stream))
WARPFIT_HOOK(cuLaunchKernelEx,
  (const LaunchConfig* config, Handle function, void** arguments, void** extra), (config, function, arguments,
   extra),
  if (config != nullptr) { note_launch(result, function, shape_of(*config), config->stream); })
WARPFIT_HOOK(cuLaunchKernel_ptsz,
  (Handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned
   shared, Handle stream, void** arguments, void** extra), (function, gx, gy, gz, bx, by, bz, shared, stream,
   arguments, extra),
  note_launch(result, function, {{gx, gy, gz}, {bx, by, bz}, shared}, per_thread(stream)))
WARPFIT_HOOK(cuLaunchCooperativeKernel_ptsz,
  (Handle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned
   shared, Handle stream, void** arguments), (function, gx, gy, gz, bx, by, bz, shared, stream, arguments),
  note_launch(result, function, {{gx, gy, gz}, {bx, by, bz}, shared, {}, 1}, per_thread(stream)))
WARPFIT_HOOK(cuLaunchKernelEx_ptsz,
  (const LaunchConfig* config, Handle function, void** arguments, void** extra), (config, function, arguments,
   extra),
  if (config != nullptr) { note_launch(result, function, shape_of(*config), per_thread(config->stream)); })
WARPFIT_HOOK(cuLaunch,
  (Handle function), (function),
  note_unwatched_call(__func__))
WARPFIT_HOOK(cuLaunchGrid,
  (Handle function, int width, int height), (function, width, height),
  note_unwatched_call(__func__))
WARPFIT_HOOK(cuLaunchGridAsync,
  (Handle function, int width, int height, Handle stream), (function, width, height, stream),
  note_unwatched_call(__func__))
WARPFIT_HOOK(cuLaunchCooperativeKernelMultiDevice,
  (void* launches, unsigned count, unsigned flags), (launches, count, flags),
  note_unwatched_call(__func__))

// Graphs
WARPFIT_HOOK(cuGraphAddKernelNode,
  (Handle* node, Handle graph, const Handle* after, std::size_t count, const NodeParameters* parameters),
   (node, graph, after, count, parameters),
  if (parameters != nullptr) { note_node_set(result, nullptr, from_version_1(parameters)); })
WARPFIT_HOOK(cuGraphKernelNodeSetParams,
  (Handle node, const NodeParameters* parameters), (node, parameters),
  if (parameters != nullptr) { note_node_set(result, node, from_version_1(parameters)); })
WARPFIT_HOOK(cuGraphExecKernelNodeSetParams,
  (Handle instance, Handle node, const NodeParameters* parameters), (instance, node, parameters),
  if (parameters != nullptr) { note_instance_node_set(result, instance, node, from_version_1(parameters)); })
WARPFIT_HOOK(cuGraphAddKernelNode_v2,
  (Handle* node, Handle graph, const Handle* after, std::size_t count, const NodeParameters* parameters),
   (node, graph, after, count, parameters),
  if (parameters != nullptr) { note_node_set(result, nullptr, *parameters); })
WARPFIT_HOOK(cuGraphKernelNodeSetParams_v2,
  (Handle node, const NodeParameters* parameters), (node, parameters),
  if (parameters != nullptr) { note_node_set(result, node, *parameters); })
WARPFIT_HOOK(cuGraphExecKernelNodeSetParams_v2,
  (Handle instance, Handle node, const NodeParameters* parameters), (instance, node, parameters),
  if (parameters != nullptr) { note_instance_node_set(result, instance, node, *parameters); })
WARPFIT_HOOK(cuGraphAddNode,
  (Handle* node, Handle graph, const Handle* after, std::size_t count, AnyNodeParameters* parameters), (node,
   graph, after, count, parameters),
  if (parameters != nullptr && parameters->type == k_kernel_node) { note_node_set(result, nullptr,
   parameters->kernel); })
WARPFIT_HOOK(cuGraphAddNode_v2,
  (Handle* node, Handle graph, const Handle* after, const void* edges, std::size_t count, AnyNodeParameters*
   parameters), (node, graph, after, edges, count, parameters),
  if (parameters != nullptr && parameters->type == k_kernel_node) { note_node_set(result, nullptr,
   parameters->kernel); })
WARPFIT_HOOK(cuGraphNodeSetParams,
  (Handle node, AnyNodeParameters* parameters), (node, parameters),
  if (parameters != nullptr && parameters->type == k_kernel_node) { note_node_set(result, node,
   parameters->kernel); })
WARPFIT_HOOK(cuGraphKernelNodeSetAttribute,
  (Handle node, int id, const AttributeValue* value), (node, id, value),
  if (value != nullptr) { note_node_attribute(result, node, id, *value); })
WARPFIT_HOOK(cuGraphInstantiate,
  (Handle* instance, Handle graph, Handle* at_fault, char* log, std::size_t log_bytes), (instance, graph,
   at_fault, log, log_bytes),
  note_instance(result, instance, graph))
WARPFIT_HOOK(cuGraphInstantiate_v2,
  (Handle* instance, Handle graph, Handle* at_fault, char* log, std::size_t log_bytes), (instance, graph,
   at_fault, log, log_bytes),
  note_instance(result, instance, graph))
WARPFIT_HOOK(cuGraphInstantiateWithFlags,
  (Handle* instance, Handle graph, unsigned long long flags), (instance, graph, flags),
  note_instance(result, instance, graph))
WARPFIT_HOOK(cuGraphInstantiateWithParams,
  (Handle* instance, Handle graph, void* parameters), (instance, graph, parameters),
  note_instance(result, instance, graph))
WARPFIT_HOOK(cuGraphInstantiateWithParams_ptsz,
  (Handle* instance, Handle graph, void* parameters), (instance, graph, parameters),
  note_instance(result, instance, graph))
WARPFIT_HOOK(cuGraphExecUpdate,
  (Handle instance, Handle graph, Handle* at_fault, int* outcome), (instance, graph, at_fault, outcome),
  if (result == 0) { note_instance_update(instance, graph, nullptr); })
WARPFIT_HOOK(cuGraphExecUpdate_v2,
  (Handle instance, Handle graph, void* outcome), (instance, graph, outcome),
  if (result == 0) { note_instance_update(instance, graph, nullptr); })
WARPFIT_HOOK(cuGraphExecChildGraphNodeSetParams,
  (Handle instance, Handle node, Handle graph), (instance, node, graph),
  if (result == 0) { note_instance_update(instance, graph, node); })
WARPFIT_HOOK(cuGraphExecNodeSetParams,
  (Handle instance, Handle node, AnyNodeParameters* parameters), (instance, node, parameters),
  if (parameters != nullptr) { note_any_node_set(result, instance, node, *parameters); })
WARPFIT_HOOK(cuGraphNodeSetEnabled,
  (Handle instance, Handle node, unsigned is_enabled), (instance, node, is_enabled),
  if (result == 0) { note_instance_node_enabled(instance, node, is_enabled != 0); })
WARPFIT_HOOK(cuGraphLaunch,
  (Handle instance, Handle stream), (instance, stream),
  note_instance_launch(result, instance))
WARPFIT_HOOK(cuGraphLaunch_ptsz,
  (Handle instance, Handle stream), (instance, stream),
  note_instance_launch(result, instance))
WARPFIT_HOOK(cuGraphExecDestroy,
  (Handle instance), (instance),
  if (result == 0) { note_instance_end(instance); })
// NOLINTEND(misc-definitions-in-headers)
