#include "support/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "support/errors.hpp"

namespace lab::support {

// A socket's path has room for about 100 letters, which TMPDIR alone may use up.
LineServer::LineServer()
    : open_folder_(open(folder_.path().c_str(), O_RDONLY | O_CLOEXEC)),
      path_(fmt::format("/proc/{}/fd/{}/socket", getpid(), open_folder_.get())),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path_.copy(address.sun_path, sizeof address.sun_path - 1);
  if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket_.get(), SOMAXCONN) != 0)
    throw CannotJudge(fmt::format("Cannot make a socket in {}: {}.", folder_.path().string(),
                                  std::strerror(errno)));
}

bool LineServer::read_from(Client client, const Handler& handle) {
  Connection& connection = connections_.at(client);
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(connection.socket.get(), chunk.data(), chunk.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  std::string& unread = connection.unread.append(chunk.data(), count);
  std::size_t start = 0;
  for (std::size_t end = 0; (end = unread.find('\n', start)) != std::string::npos; start = end + 1)
    handle(client, std::string_view(unread).substr(start, end - start));
  unread.erase(0, start);
  return true;
}

bool LineServer::serve(const Handler& handle) {
  constexpr int moment_ms = 20;
  std::vector<pollfd> watched;
  std::vector<Client> clients;
  for (const auto& [client, connection] : connections_) {
    watched.push_back({connection.socket.get(), POLLIN, 0});
    clients.push_back(client);
  }
  watched.push_back({socket_.get(), POLLIN, 0});
  if (poll(watched.data(), watched.size(), moment_ms) <= 0) return false;
  for (std::size_t i = 0; i < clients.size(); ++i)
    if (watched[i].revents != 0 && !read_from(clients[i], handle)) connections_.erase(clients[i]);
  for (int joined = 0; (joined = accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;)
    connections_.emplace(next_client_++, Connection{Descriptor(joined)});
  return true;
}

void LineServer::answer(Client client, const std::string& line) {
  const std::string whole = line + "\n";
  send(connections_.at(client).socket.get(), whole.data(), whole.size(), MSG_NOSIGNAL);
}

}  // namespace lab::support
