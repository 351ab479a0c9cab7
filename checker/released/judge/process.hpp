#pragma once

#include "support/process.hpp"
#include "toolchain/search_path.hpp"
