// When an assignment is due, and times as people write them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace lab::classroom {

using Seconds = std::int64_t;
inline constexpr Seconds one_day = Seconds{24} * 60 * 60;

struct Deadline {
  std::optional<Seconds> due = {};  // Since 1970.
  std::string due_text = {};        // "Friday 5 February 2027, 23:59 CET"
  std::string zone = {};            // A value of TZ.
  Seconds grace = 0;
  double penalty_per_day = 0;                      // Percent.
  std::map<std::string, Seconds> extensions = {};  // Past the due date, by id.
};

std::optional<Seconds> duration_in(const std::string& text);  // "2 days 3 hours"
std::string duration_text(Seconds duration);

bool is_time_zone(const std::string& name);
// Of "2027-02-05 23:59+01:00", as a value of TZ. Empty if the text has no offset.
std::string zone_written_in(const std::string& moment);
// "2027-02-05 23:59", in `zone` unless it has an offset. A date alone means the end of that day.
// These two set TZ for a moment, so no other thread may be running.
std::optional<Seconds> moment_in(const std::string& text, const std::string& zone);
std::string moment_text(Seconds moment, const std::string& zone);

std::string utc_text(Seconds moment);  // "2027-02-05T22:59:00Z"

}  // namespace lab::classroom
