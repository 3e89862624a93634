#include "api/run/peer.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cstring>

namespace warpfit::api {

Peer::State Peer::receive(const OnEvent& on_event) {
  constexpr int k_most_reads = 64;
  for (int reads = 0; reads < k_most_reads; ++reads) {
    const ssize_t got = receive_some();
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
      break;
    }
    if (got <= 0) {
      return State::ended;
    }
    if (!hand_on_whole_events(on_event)) {
      return State::garbled;
    }
  }
  return State::open;
}

ssize_t Peer::receive_some() {
  char bytes[1U << 16U];
  iovec room{bytes, sizeof bytes};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{.msg_iov = &room, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  const ssize_t got = recvmsg(m_socket.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (got <= 0) {
    return got;
  }
  m_pending.append(bytes, static_cast<std::size_t>(got));
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    int memory = -1;
    std::memcpy(&memory, CMSG_DATA(header), sizeof memory);
    map_table(Descriptor(memory));
  }
  return got;
}

void Peer::map_table(const Descriptor& memory) {
  struct stat status {};
  if (fstat(memory.get(), &status) != 0 || status.st_size != sizeof(watch::Table)) {
    return;
  }
  void* mapped = mmap(nullptr, sizeof(watch::Table), PROT_READ, MAP_SHARED, memory.get(), 0);
  if (mapped != MAP_FAILED) {
    m_table.reset(static_cast<watch::Table*>(mapped),
                  [](void* table) { munmap(table, sizeof(watch::Table)); });
  }
}

bool Peer::hand_on_whole_events(const OnEvent& on_event) {
  std::string_view left = m_pending;
  watch::Event event;
  while (left.size() >= sizeof event) {
    std::memcpy(&event, left.data(), sizeof event);
    if (!m_table || event.text_bytes > watch::k_most_text_bytes ||
        event.data_bytes > watch::k_most_data_bytes || event.slot >= watch::k_slots) {
      return false;
    }
    const std::string_view body = left.substr(sizeof event);
    if (body.size() < event.text_bytes + event.data_bytes) {
      break;
    }
    on_event(event, body.substr(0, event.text_bytes), body.substr(event.text_bytes, event.data_bytes));
    left = body.substr(event.text_bytes + event.data_bytes);
  }
  if (left.size() < m_pending.size()) {
    m_pending = std::string(left);  // which also frees the room of a large image
  }
  return true;
}

}  // namespace warpfit::api
