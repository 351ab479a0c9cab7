// PTX has no names for buffers or local arrays, so they are looked for in the source.
#pragma once

#include <optional>
#include <string>

#include "protocol/finding.hpp"
#include "protocol/site.hpp"

namespace lab::judge {

// std::regex recurses for each character that a pattern takes, so no longer line is searched.
inline constexpr std::size_t longest_line = 400;

std::optional<std::string> buffer_allocated_by(const std::string& line);

// By the line that allocated it, or else as the kernel's parameter. Empty if neither says.
std::string buffer_name(const std::string& source, const std::string& allocating_line,
                        const protocol::Argument& argument);

bool is_member_array(const std::string& source, const std::string& name);

// The one name that the first line allocates host memory for, and the second uses. Empty if unsure.
std::string host_buffer_name(const std::string& allocating_line, const std::string& copying_line);

// The one array on the line that is neither a pointer nor outside the thread. Empty if unsure.
std::string local_array_name(const std::string& source, const std::string& line);

}  // namespace lab::judge
