#pragma once

// The JSON names of the driver's messages. Each struct lists its members once, and wire_json.cpp both writes
// and reads it from that list.
//
// Names and order are part of the recordings' format: warpfit 0.1 reads members only in this order.

#include "core/gpu/wire.hpp"

namespace warpfit::gpu::wire {

template <typename Archive>
void members(Archive& archive, DeviceLimits& it) {
  for (const LimitSpec& spec : limit_specs()) {
    archive(spec.name, it.*spec.member);
  }
}
template <typename Archive>
void members(Archive& archive, model::Capability& it) {
  archive("major", it.major);
  archive("minor", it.minor);
}
template <typename Archive>
void members(Archive& archive, Device& it) {
  archive("ordinal", it.ordinal);
  archive("product", it.product);
  archive("capability", it.capability);
  archive("sm_count", it.sm_count);
  archive("driver_version", it.driver_version);
  archive("mode", it.mode);
  archive("limits", it.limits);
  archive("under_mps", it.under_mps);
}
template <typename Archive>
void members(Archive& archive, Probe& it) {
  archive("registers", it.registers);
  archive("static_shared", it.static_shared);
  archive("barriers", it.barriers);
  archive("max_threads", it.max_threads);
  archive("required_threads", it.required_threads);
  archive("specific_target", it.specific_target);
  archive("bare", it.bare);
}
template <typename Archive>
void members(Archive& archive, Settings& it) {
  archive("max_dynamic_shared", it.max_dynamic_shared);
  archive("carveout", it.carveout);
  archive("cache_config", it.cache_config);
  archive("non_portable_cluster", it.non_portable_cluster);
}
template <typename Archive>
void members(Archive& archive, Attributes& it) {
  archive("registers", it.registers);
  archive("static_shared", it.static_shared);
  archive("max_threads", it.max_threads);
  archive("local_bytes", it.local_bytes);
  archive("binary_version", it.binary_version);
}
template <typename Archive>
void members(Archive& archive, Scan& it) {
  archive("from", it.from);
  archive("to", it.to);
  archive("dynamic_shared", it.dynamic_shared);
  archive("dynamic_shared_per_thread", it.dynamic_shared_per_thread);
  archive("best_block", it.best_block);
}
template <typename Archive>
void members(Archive& archive, ScanResult& it) {
  archive("ends", it.ends);
  archive("blocks", it.blocks);
  archive("best_block", it.best_block);
}
template <typename Archive>
void members(Archive& archive, LaunchRequest& it) {
  archive("block", it.block);
  archive("grid", it.grid);
  archive("dynamic_shared", it.dynamic_shared);
  archive("cluster", it.cluster);
  archive("cooperative", it.cooperative);
  archive("expected_blocks", it.expected_blocks);
}
template <typename Archive>
void members(Archive& archive, LaunchResult& it) {
  archive("result", it.result);
  archive("resident_blocks", it.resident_blocks);
  archive("inconclusive", it.inconclusive);
}
template <typename Archive>
void members(Archive& archive, Trial& it) {
  archive("device", it.device);
  archive("probe", it.probe);
  archive("settings", it.settings);
  archive("scans", it.scans);
  archive("cluster_queries", it.cluster_queries);
  archive("launches", it.launches);
}
template <typename Archive>
void members(Archive& archive, TrialResult& it) {
  archive("refusal", it.refusal);
  archive("did_not_compile", it.did_not_compile);
  archive("attributes", it.attributes);
  archive("opt_in_result", it.opt_in_result);
  archive("scans", it.scans);
  archive("clusters", it.clusters);
  archive("launches", it.launches);
}
template <typename Archive>
void members(Archive& archive, KernelQuestion& it) {
  archive("name", it.name);
  archive("block_sizes", it.block_sizes);
  archive("dynamic_shared", it.dynamic_shared);
  archive("dynamic_shared_per_thread", it.dynamic_shared_per_thread);
  archive("settings", it.settings);
}
template <typename Archive>
void members(Archive& archive, KernelAnswer& it) {
  archive("error", it.error);
  archive("attributes", it.attributes);
  archive("opt_in_result", it.opt_in_result);
  archive("blocks", it.blocks);
}
template <typename Archive>
void members(Archive& archive, ImageQuestion& it) {
  archive("device", it.device);
  archive("kernels", it.kernels);
}
template <typename Archive>
void members(Archive& archive, ImageResult& it) {
  archive("result", it.result);
  archive("error", it.error);
  archive("log", it.log);
  archive("kernels", it.kernels);
}
template <typename Archive>
void members(Archive& archive, DriverRequest& it) {
  archive("trial", it.trial);
  archive("image", it.image);
}
template <typename Archive>
void members(Archive& archive, DriverReply& it) {
  archive("error", it.error);
  archive("devices", it.devices);
  archive("trial", it.trial);
  archive("image", it.image);
}

}  // namespace warpfit::gpu::wire
