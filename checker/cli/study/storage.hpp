// Keeping a learner's data on disk, so that a crash or a second lab loses none of it.
#pragma once

#include <filesystem>

#include "support/process.hpp"

namespace lab::cli {

std::filesystem::path study_folder();  // Holds progress and backups. It may not be there yet.

// Makes the study folder, and keeps other labs waiting for as long as the result lives.
support::Descriptor lock_study_folder();

// "a/b.cu" gives the first of "a/b-1.cu", "a/b-2.cu" and so on that is free. Needs the lock.
std::filesystem::path unused_name(const std::filesystem::path& like);

}  // namespace lab::cli
