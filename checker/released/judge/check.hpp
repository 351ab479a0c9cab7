#pragma once

#include "course/grading/check.hpp"
