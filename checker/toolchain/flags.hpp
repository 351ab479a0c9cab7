// What nvcc is told, to compile a file as the options say.
#pragma once

#include <string>
#include <vector>

#include "toolchain/compiler.hpp"

namespace lab::toolchain {

inline constexpr const char* binary_name = "program.out";
inline constexpr const char* defines_name = "defines.txt";
inline constexpr const char* includes_name = "includes.d";

std::vector<std::string> target_flags(const CompileOptions& options, const Program::Target& target);
std::vector<std::string> link_flags(const CompileOptions& options);
// All but the target's and the language's.
std::vector<std::string> compile_flags(const CompileOptions& options, const std::string& text);
std::string defines_for(const CompileOptions& options);  // To be written as `defines_name`.

bool has_frames(const CompileOptions& options);

// The optimiser replaces a shared scalar that is only ever given one constant by that constant,
// which erases any race on it. So two passes are left out for a file that may have one.
bool may_fold_shared(const std::string& text);
inline constexpr const char* without_folding =
    "-Xcicc=--Xopt,-disable-GlobalOptimizerPass,--Xopt,-disable-IPSCCPPass";

}  // namespace lab::toolchain
