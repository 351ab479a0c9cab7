#pragma once

#include "toolchain/cache.hpp"
