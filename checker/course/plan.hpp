// Chooses the shapes that a lesson is tried at, from the ranges of its sizes.
#pragma once

#include "course/grading/selection.hpp"
#include "course/shapes.hpp"

namespace lab::course {

const char* group_of(const Shape& small);
std::vector<std::string> groups_of(const Description& lesson);  // Those that have a case.

Shape stated_shape(const Description& lesson, const Sides& sides);  // Throws unless it is allowed.
Shape probe_shape(const Description& lesson);       // Small, yet with every side above a few.
Shape affordable_shape(const Description& lesson);  // The largest that is always simulated whole.
Shape awkward_shape(const Description& lesson);     // Large and odd.
std::vector<Shape> small_shapes(const Description& lesson);
std::vector<Shape> setting_shapes(const Description& lesson);
std::vector<Shape> mix_shapes(const Description& lesson);
std::vector<Shape> reordered_shapes(const Description& lesson);
std::vector<Shape> largest_shapes(const Description& lesson);

}  // namespace lab::course
