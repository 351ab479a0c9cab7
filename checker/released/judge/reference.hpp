#pragma once

#include "course/catalog/reference.hpp"

namespace lab::judge {
using course::binary_in;
using course::figures_in;
using course::reference_name;
using course::write_reference;
}  // namespace lab::judge
