// Finds a copy that runs past the end of the host's ordinary memory.
#pragma once

#include <optional>

#include "protocol/diagnostic.hpp"

namespace lab::runtime {

struct HostOverrun {
  protocol::Diagnostic diagnostic;  // It lacks the copy's own site and verb.
  std::size_t safe_bytes;           // That can be read or written with no harm.
};

// Nothing if the bytes fit, or if that cannot be known for certain.
std::optional<HostOverrun> host_overrun(const void* start, std::size_t bytes);

}  // namespace lab::runtime
