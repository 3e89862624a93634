#pragma once

// Hashes, and a map of fixed size. The library has no standard containers, since it may neither bring a C++
// runtime into a program nor grow without bound.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "watch/protocol.hpp"

namespace warpfit::watch {

// Never 0.
inline Id mixed(Id hash, std::uint64_t word) {
  constexpr std::uint64_t k_odd = 0x9e3779b97f4a7c15;
  hash = (hash ^ word) * k_odd;
  return (hash ^ (hash >> 29U)) | (Id{1} << 63U);
}

inline Id hash_bytes(Id hash, const void* bytes, std::size_t size) {
  const auto* at = static_cast<const unsigned char*>(bytes);
  std::uint64_t word = 0;
  for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    hash = mixed(hash, word);
  }
  word = 0;
  std::memcpy(&word, at, size);
  return mixed(mixed(hash, word), size);
}

template <typename Value>
Id hash_value(Id hash, const Value& value) {
  static_assert(std::has_unique_object_representations_v<Value>);
  return hash_bytes(hash, &value, sizeof value);
}

// For static storage, where a page costs nothing until it is written. Keys are hashes, and stay for good.
template <typename Value, std::size_t capacity>
class HashTable {
 public:
  Value* find(Id key) {
    Entry& entry = place_of(key);
    return entry.key == key ? &entry.value : nullptr;
  }

  // A new value is all zeros. Null where the table is full.
  Value* find_or_add(Id key) {
    Entry& entry = place_of(key);
    if (entry.key == key) {
      return &entry.value;
    }
    if (m_used == capacity) {
      return nullptr;
    }
    ++m_used;
    entry.key = key;
    return &entry.value;
  }

 private:
  static constexpr std::size_t k_places = 2 * capacity;

  struct Entry {
    Id key;
    Value value;
  };

  Entry& place_of(Id key) {
    std::size_t place = key % k_places;
    while (m_entries[place].key != key && m_entries[place].key != 0) {
      place = (place + 1) % k_places;
    }
    return m_entries[place];
  }

  Entry m_entries[k_places];
  std::size_t m_used;
};

}  // namespace warpfit::watch
