#pragma once

#include "toolchain/diagnostics.hpp"
