// fails 11b: no kernel is launched
// says: Call a reduction of Thrust's or CUB's
// Wrong: nothing is written yet. A kernel of the learner's own would be refused here.
#include <cstddef>

void mean_and_variance(const float* /*in*/, std::size_t /*n*/, float* /*mean*/,
                       float* /*variance*/) {}
