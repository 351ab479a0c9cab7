#pragma once

#include "support/files.hpp"
#include "support/text.hpp"
