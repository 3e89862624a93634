#include "watch/kernels.hpp"

#include "watch/connection.hpp"
#include "watch/hash_table.hpp"

namespace warpfit::watch {
namespace {

// What a handle stands for. One that the driver gives out again is overwritten.
struct Meaning {
  Image image;
  Id kernel;  // 0 for a module or a library
  bool is_kernel;
  int cache_config;
};
HashTable<Meaning, std::size_t{1} << 17U> meanings;

// Asking for the figures costs a tenth of a launch, so they are kept until anything is loaded, or something
// is set on that kernel. Libraries set an attribute before each of their launches.
struct KeptState {
  Handle function;
  std::uint64_t asked_at;
  KernelState state;
};
constexpr std::size_t k_kept_states = 4096;
KeptState kept_states[k_kept_states];
std::uint64_t changes = 1;
std::uint64_t last_change_of_all = 1;
std::uint64_t last_change_of_kernel[k_kept_states];

Meaning meaning_of(Handle handle) {
  const Locked locked;
  const Meaning* found = meanings.find(hash_value(0, handle));
  return found != nullptr ? *found : Meaning{};
}

void set_meaning(const Locked& /*locked*/, Handle handle, const Meaning& meaning) {
  if (Meaning* place = meanings.find_or_add(hash_value(0, handle))) {
    *place = meaning;
  }
  last_change_of_all = ++changes;
}

Meaning name_kernel(Handle function, Handle module, const char* name, bool is_kernel) {
  const Image image = meaning_of(module).image;
  const Meaning meaning{image, hash_bytes(image.id, name, std::strlen(name)), is_kernel, 0};
  // Some programs look their kernel up before every launch.
  if (const Meaning known = meaning_of(function);
      known.kernel == meaning.kernel && known.is_kernel == is_kernel) {
    return known;
  }
  const Locked locked;
  locked.send({.kind = EventKind::kernel, .image = image.id, .kernel = meaning.kernel}, name);
  set_meaning(locked, function, meaning);
  return meaning;
}

void send_device(int device) {
  const Id key = hash_value(static_cast<Id>(EventKind::device), device);
  if (device == k_no_device || Locked().has_seen(key)) {
    return;
  }
  const DeviceFacts facts = ask_device(device);
  const Locked locked;
  if (locked.is_first(key)) {
    locked.send({.kind = EventKind::device, .device = device, .value = facts.driver_version}, facts.name,
                {reinterpret_cast<const char*>(facts.attributes), sizeof facts.attributes});
  }
}

// Once, however often the program repeats it.
void send_failure(const Event& event, const Image& image, const char* text) {
  const Id key = hash_bytes(hash_value(0, event), text, std::strlen(text));
  if (!Locked().is_first(key)) {
    return;
  }
  send_device(event.device);
  send_if_unsent(image);
  const ErrorWords words = ask_words(event.result);
  Locked().send(event, text, words.text);
}

// A library loads lazily, so its failure comes only with the first use of a kernel.
void send_failed_load(Result result, const Meaning& meaning, const char* name) {
  // Libraries look for kernels that they may not have.
  if (result == k_not_found) {
    return;
  }
  // Without a context, the first device is the best guess.
  const int device = current_device();
  send_failure({.kind = EventKind::load_failed,
                .result = result,
                .device = device == k_no_device ? 0 : device,
                .image = meaning.image.id,
                .kernel = meaning.kernel},
               meaning.image, name);
}

// The driver has not looked at the handle before these results, or has found it bad.
bool may_ask_about(Handle function, Result result) {
  constexpr Result k_not_initialized = 3;
  constexpr Result k_deinitialized = 4;
  constexpr Result k_invalid_context = 201;
  constexpr Result k_invalid_handle = 400;
  return function != nullptr && result != k_not_initialized && result != k_deinitialized &&
         result != k_invalid_context && result != k_invalid_handle;
}

Meaning kernel_at(Handle function) {
  if (const Meaning known = meaning_of(function); known.kernel != 0) {
    return known;
  }
  const Introduction who = ask_who(function);
  return who.name != nullptr ? name_kernel(function, who.module, who.name, who.is_kernel) : Meaning{};
}

KernelState ask_state(Handle function, int device, Result result) {
  const bool may_ask = may_ask_about(function, result);
  const Meaning meaning = may_ask ? kernel_at(function) : meaning_of(function);
  KernelState state{meaning.kernel, device};
  if (may_ask) {
    state.figures = ask_figures(function, meaning.is_kernel);
  }
  // A graph's node names the function of the kernel that was captured.
  if (Handle own = may_ask && meaning.is_kernel ? function_of(function) : nullptr; own != nullptr) {
    note_alias(0, &own, function);
  }
  if (meaning.cache_config != 0) {
    state.figures.cache_config = meaning.cache_config;
  }
  state.hash = hash_value(hash_value(state.kernel, device), state.figures);
  send_device(device);
  send_if_unsent(meaning.image);
  return state;
}

}  // namespace

void note_load(Result result, const Handle* module, const Image& image) {
  if (result != 0) {
    return send_failed_load(result, {image}, "");
  }
  set_meaning(Locked(), *module, {image});
}

void note_lookup(Result result, const Handle* function, Handle module, const char* name, bool is_kernel) {
  if (result != 0) {
    return send_failed_load(result, meaning_of(module), name != nullptr ? name : "");
  }
  name_kernel(*function, module, name, is_kernel);
}

void note_alias(Result result, const Handle* alias, Handle original) {
  Meaning meaning = meaning_of(original);
  if (result != 0) {
    return send_failed_load(result, meaning, "");
  }
  meaning.is_kernel = false;
  if (const Meaning known = meaning_of(*alias);
      known.kernel != meaning.kernel || known.is_kernel || known.image.id != meaning.image.id) {
    set_meaning(Locked(), *alias, meaning);
  }
}

void note_attribute(Result result, Handle function, int attribute, int value, int device) {
  constexpr int k_max_dynamic_shared = 8;
  if (result == 0) {
    const Id kernel = kernel_at(function).kernel;
    const Locked locked;
    last_change_of_kernel[kernel % k_kept_states] = ++changes;
    return;
  }
  if (attribute != k_max_dynamic_shared || !may_ask_about(function, result)) {
    return;
  }
  const Meaning meaning = kernel_at(function);
  send_failure({.kind = EventKind::opt_in_failed,
                .result = result,
                .device = device == k_no_device ? current_device() : device,
                .kernel = meaning.kernel,
                .value = value,
                .figures = ask_figures(function, meaning.is_kernel, device)},
               meaning.image, "");
}

void note_cache_config(Handle function, int config) {
  const Locked locked;
  if (Meaning* meaning = meanings.find(hash_value(0, function))) {
    meaning->cache_config = config;
  }
  last_change_of_all = ++changes;
}

void note_failed_call(Result result, const char* call) {
  send_failure({.kind = EventKind::call_failed, .result = result}, {}, call);
}

void note_unwatched_call(const char* call) {
  send_failure({.kind = EventKind::call_unwatched}, {}, call);
}

KernelState state_of(Handle function, int device, Result result) {
  KeptState& kept = kept_states[hash_value(static_cast<Id>(device), function) % k_kept_states];
  std::uint64_t asked_at = 0;
  {
    const Locked locked;
    const bool is_current = kept.asked_at >= last_change_of_all &&
                            kept.asked_at >= last_change_of_kernel[kept.state.kernel % k_kept_states];
    // A failure is never explained from old figures.
    if (result == 0 && kept.function == function && kept.state.device == device && is_current) {
      return kept.state;
    }
    asked_at = changes;
  }
  const KernelState state = ask_state(function, device, result);
  if (result == 0) {
    const Locked locked;
    kept = {function, asked_at, state};
  }
  return state;
}

}  // namespace warpfit::watch
