#pragma once

#include "protocol/launch.hpp"
#include "simulator/program.hpp"

namespace lab::runtime {

protocol::Listing listing_of(const sim::Program& program);

}  // namespace lab::runtime
