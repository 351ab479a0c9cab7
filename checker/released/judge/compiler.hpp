#pragma once

#include "toolchain/compiler.hpp"
