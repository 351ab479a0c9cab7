#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "classroom/deadline.hpp"

namespace lab::classroom {

// What one student sent for one lesson: a file, or else the reason why none can be graded.
struct Work {
  std::string sha256;
  std::string sent_as;
  std::string note;
  std::string offer = {};  // A digest of all that the student sent for it.
  bool fixed = false;      // The instructor chose the file, in the face of that offer.
  unsigned regrades = 0;
  // The SHA-256 of each header of the student's own, by its path from the file's folder.
  std::map<std::string, std::string> headers = {};
  std::string last_record = {};  // Its mark stands while the file waits to be graded again.
  std::vector<std::string> replaced = {};  // The SHA-256 of each earlier file.
};

// One submission, which in a Moodle group assignment is a whole group's.
struct Student {
  enum Source : std::uint8_t { folder, canvas, moodle };
  enum Ruling : std::uint8_t { no_ruling, ruled_late, ruled_on_time };  // The instructor's.

  std::string id;
  std::string name;
  Source source = folder;
  bool late = false;  // As the site says.
  Ruling ruling = no_ruling;
  std::map<std::string, Work> work = {};  // By the lesson's number.
  std::vector<std::string> unused = {};   // The first few of the files that answer no lesson.
  std::vector<std::string> notes = {};
  // With ruled_late, one of these two may say how late.
  Seconds ruled_late_by = 0;
  Seconds ruled_sent_at = 0;
  std::string moodle_prefix = {};  // Of its files' names in the download.
  // It was marked by a lab that read no lateness from Moodle's worksheet.
  bool predates_worksheets = false;
  bool sent_since = false;  // Files have come since the last word on lateness.

  bool is_late() const { return ruling == no_ruling ? late : ruling == ruled_late; }
};

// A row of the gradebook.
struct Enrolled {
  std::string id;
  std::string name;
  std::string submission = {};  // A Student's id. Empty if nothing was sent.
  bool in_team = false;         // The assignment is one for groups.
  std::string group = {};
  bool excused = false;
  bool late = false;
  Seconds late_by = 0;    // 0 if the worksheet's words for it cannot be read.
  bool extended = false;  // `late_by` counts from an extension that the site gave.

  // A group's number may be a participant's too.
  std::string key() const { return in_team ? "participant " + id : id; }
};

}  // namespace lab::classroom
