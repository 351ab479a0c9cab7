#pragma once

#include "course/grading/grading.hpp"
