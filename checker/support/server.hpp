// A socket that any number of the user's own processes write lines to.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/process.hpp"

namespace lab::support {

class LineServer {
 public:
  using Client = std::size_t;  // They are numbered as they connect.
  using Handler = std::function<void(Client, std::string_view line)>;

  LineServer();

  const std::string& path() const { return path_; }
  // Hands over the whole lines that arrive within a moment. False if nothing at all did.
  bool serve(const Handler& handle);
  void answer(Client client, const std::string& line);

 private:
  struct Connection {
    Descriptor socket;
    std::string unread = {};
  };

  bool read_from(Client client, const Handler& handle);  // False at its end.

  TemporaryFolder folder_;
  Descriptor open_folder_;
  std::string path_;
  Descriptor socket_;
  std::map<Client, Connection> connections_;
  Client next_client_ = 0;
};

}  // namespace lab::support
