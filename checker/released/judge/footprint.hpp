#pragma once

#include "support/footprint.hpp"
