#include "file_watcher.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace setsuna {

FileWatcher::FileWatcher()
    : changes_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "cannot watch files") {}

int FileWatcher::watch(const Descriptor& file) {
  return inotify_add_watch(changes_.number(),
                           ("/proc/self/fd/" + std::to_string(file.number())).c_str(), IN_MODIFY);
}

void FileWatcher::forget(int number) { inotify_rm_watch(changes_.number(), number); }

void FileWatcher::watch_folder(const std::string& path) {
  inotify_add_watch(changes_.number(), path.c_str(), IN_CREATE | IN_MOVED_TO | IN_ONLYDIR);
}

FileWatcher::News FileWatcher::wait(int timeout, const StopFlag& stop) {
  std::array<pollfd, 2> watched{{{stop.descriptor(), POLLIN}, {changes_.number(), POLLIN}}};
  poll(watched.data(), watched.size(), timeout);
  News news;
  if (watched[1].revents == 0) return news;
  alignas(inotify_event) std::array<char, 16 * 1024UL> events{};
  const ssize_t size = read(changes_.number(), events.data(), events.size());
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(events.data() + at);
    if ((event->mask & IN_MODIFY) != 0) news.written.insert(event->wd);
    news.has_names = news.has_names || (event->mask & IN_MODIFY) == 0;
    at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
  }
  return news;
}

}  // namespace setsuna
