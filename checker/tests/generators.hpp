// Programs for comparing the simulator with a card. The same seed always gives the same text.
#pragma once

#include <string>
#include <vector>

namespace lab::tests {

std::vector<std::string> all_forms(const std::string& text);  // With their choices made.
std::string forms_program(const std::string& text);           // From programs/forms.txt.
std::string matrix_forms_program(const std::string& text);    // From programs/matrices.txt.
std::string random_kernels(unsigned seed, unsigned count);

}  // namespace lab::tests
