#pragma once

// The watcher's end of watch/protocol.hpp: it takes the connections of a program's processes, and puts their
// events together. It does no slow work, since the program waits when it does not listen.

#include <functional>
#include <list>
#include <map>
#include <unordered_map>

#include "api/run/peer.hpp"
#include "api/run/sighting.hpp"

namespace warpfit::api {

class Receiver {
 public:
  // Gives false where it has no room for the failure.
  using OnFailure = std::function<bool(Sighting)>;

  // Throws InputError where there can be no socket.
  Receiver();

  const std::string& socket_name() const { return m_socket_name; }

  // Returns once the descriptor `other` is readable.
  void receive_until(int other, const OnFailure& on_failure);

  // Takes what has arrived, and the counts as they stand. Call it once.
  Sightings finish(const OnFailure& on_failure);

 private:
  struct NamedKernel {
    watch::Id image = 0;
    std::shared_ptr<const std::string> name;
  };

  struct Process {
    Peer peer;
    pid_t id = 0;
    std::map<int, std::shared_ptr<const gpu::Device>> devices;
    std::unordered_map<watch::Id, std::shared_ptr<const StoredImage>> images;
    std::unordered_map<watch::Id, NamedKernel> kernels;
    std::vector<Sighting> launches;
  };

  void accept_all();
  void receive_from_all(const OnFailure& on_failure);
  void take(Process& process, const watch::Event& event, std::string_view text, std::string_view data,
            const OnFailure& on_failure);
  std::shared_ptr<const gpu::Device> device_of(const watch::Event& event, std::string_view name,
                                               std::string_view attributes);
  void take_counts(Process& process);

  std::string m_socket_name;
  Descriptor m_socket;
  std::list<Process> m_processes;
  ImageStore m_images;
  std::map<std::string, std::shared_ptr<const gpu::Device>> m_devices;  // one for each kind
  std::map<std::string, Sighting> m_launches;
  Sightings m_sightings;
};

}  // namespace warpfit::api
