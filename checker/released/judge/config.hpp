#pragma once

#include <config.hpp>  // In quotes, it would be this file.
