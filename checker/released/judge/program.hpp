#pragma once

#include "toolchain/program.hpp"
