// The first release had all these names in lab::judge, and instructors' lessons use them. A
// lesson's cases are compiled after this header, and with this folder among their include folders.
#pragma once

#include "course/grading/grading.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::judge {

using namespace support;
using namespace toolchain;

using course::check;
using course::CheckOptions;
using course::code_in;
using course::code_of_cases;
using course::course_folder;
using course::fail;
using course::find_lesson;
using course::Grading;
using course::grading;
using course::Lesson;
using course::lesson_folders;
using course::load_lesson;
using course::options_for;
using course::seal;
using protocol::same_line;
using protocol::same_mistake;

using Audience = Listener;

}  // namespace lab::judge
