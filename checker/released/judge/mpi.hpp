#pragma once

#include "toolchain/mpi.hpp"
