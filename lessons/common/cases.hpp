// For lessons that include it by this name.
#pragma once

#include "course/findings.hpp"
