#include "watch/connection.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "watch/hash_table.hpp"

namespace warpfit::watch {
namespace {

enum class State { untried, connected, alone };

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
std::atomic<State> link_state;
int watcher = -1;
ino_t watcher_inode = 0;
Table* shared_table = nullptr;
sockaddr_un watcher_address;
socklen_t watcher_address_bytes = 0;
HashTable<bool, std::size_t{1} << 16U> seen_keys;

// At the start, since a program may clear its environment before it uses CUDA.
__attribute__((constructor)) void find_watcher() {
  const char* name = std::getenv(k_socket_variable);
  if (name != nullptr && std::strlen(name) < sizeof watcher_address.sun_path) {
    watcher_address.sun_family = AF_UNIX;
    std::memcpy(watcher_address.sun_path + 1, name, std::strlen(name));
    watcher_address_bytes = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + std::strlen(name));
  }
}

// The program may have closed the socket, and opened a file of its own under that number.
bool still_has_socket() {
  struct stat status {};
  return fstat(watcher, &status) == 0 && S_ISSOCK(status.st_mode) && status.st_ino == watcher_inode;
}

void hang_up() {
  link_state = State::alone;
  if (still_has_socket()) {
    close(watcher);
  }
  watcher = -1;
}

// The child of a process that uses CUDA cannot use it, unless it runs a program, which connects anew.
void after_fork() {
  mutex = PTHREAD_MUTEX_INITIALIZER;
  hang_up();
}

bool send_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(watcher, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

bool open_socket() {
  watcher = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  struct stat status {};
  if (fstat(watcher, &status) != 0) {
    return false;
  }
  watcher_inode = status.st_ino;
  // The longest that a watcher which has stopped listening holds the program up.
  const timeval longest_wait{.tv_sec = 10};
  setsockopt(watcher, SOL_SOCKET, SO_SNDTIMEO, &longest_wait, sizeof longest_wait);
  // Once the watcher is gone, another user can take its name.
  ucred peer{};
  socklen_t size = sizeof peer;
  return TEMP_FAILURE_RETRY(connect(watcher, reinterpret_cast<const sockaddr*>(&watcher_address),
                                    watcher_address_bytes)) == 0 &&
         getsockopt(watcher, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

bool say_hello(int memory) {
  Event hello;
  iovec bytes{&hello, sizeof hello};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {};
  msghdr message{
      .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof memory), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &memory, sizeof memory);
  return TEMP_FAILURE_RETRY(sendmsg(watcher, &message, MSG_NOSIGNAL)) == sizeof hello;
}

bool share_table() {
  // Making the table larger than a limit on files would end the program with a signal.
  rlimit files{};
  if (getrlimit(RLIMIT_FSIZE, &files) != 0 || files.rlim_cur < sizeof(Table)) {
    return false;
  }
  const int memory = memfd_create("warpfit", MFD_CLOEXEC);
  if (memory < 0) {
    return false;
  }
  void* mapped = MAP_FAILED;
  if (ftruncate(memory, sizeof(Table)) == 0) {
    mapped = mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  }
  shared_table = static_cast<Table*>(mapped);
  const bool is_shared = mapped != MAP_FAILED && say_hello(memory);
  close(memory);
  return is_shared;
}

// A thread that was cancelled in a system call would keep the lock.
class Uncancelled {
 public:
  Uncancelled() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &m_before); }
  Uncancelled(const Uncancelled&) = delete;
  Uncancelled& operator=(const Uncancelled&) = delete;
  ~Uncancelled() { pthread_setcancelstate(m_before, nullptr); }

 private:
  int m_before = 0;
};

}  // namespace

bool is_watched() {
  if (link_state == State::untried) {
    const Uncancelled uncancelled;
    const Locked locked;
    if (link_state != State::untried) {
      return link_state == State::connected;
    }
    // Another library's constructor can use CUDA before this one's has run.
    if (watcher_address_bytes == 0) {
      find_watcher();
    }
    if (watcher_address_bytes > 0 && open_socket() && share_table()) {
      pthread_atfork(nullptr, nullptr, after_fork);
      link_state = State::connected;
    } else {
      hang_up();
    }
  }
  return link_state == State::connected;
}

Locked::Locked() {
  pthread_mutex_lock(&mutex);
}

Locked::~Locked() {
  pthread_mutex_unlock(&mutex);
}

Table& Locked::table() const {
  return *shared_table;
}

void Locked::send(Event event, std::string_view text, std::string_view data) const {
  if (link_state != State::connected) {
    return;
  }
  const Uncancelled uncancelled;
  text = {text.data(), std::min<std::size_t>(text.size(), k_most_text_bytes)};
  event.text_bytes = static_cast<std::uint32_t>(text.size());
  event.data_bytes = data.size();
  const std::string_view head(reinterpret_cast<const char*>(&event), sizeof event);
  if (!still_has_socket() || !send_all(head) || !send_all(text) || !send_all(data)) {
    shared_table->gave_up = 1;
    hang_up();
  }
}

bool Locked::is_first(Id key) const {
  // With the table full, everything is told again.
  const bool is_new = !has_seen(key);
  seen_keys.find_or_add(key);
  return is_new;
}

bool Locked::has_seen(Id key) const {
  return seen_keys.find(key) != nullptr;
}

}  // namespace warpfit::watch
