#pragma once

#include "course/catalog/lesson.hpp"
