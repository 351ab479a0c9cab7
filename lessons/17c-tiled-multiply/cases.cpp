#include "common/product.hpp"

namespace lab::course::lesson17c {

const auto multiply = product::multiply();

LAB_CASES("tiled-multiply", multiply)

}  // namespace lab::course::lesson17c
