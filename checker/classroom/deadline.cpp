#include "classroom/deadline.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <ctime>
#include <regex>

#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t longest_time = 100;  // std::regex recurses once a character.

struct Unit {
  const char* name;
  Seconds length;
  const char* short_name;
};
constexpr std::array<Unit, 6> units{{{"year", 365 * one_day, "y"},
                                     {"week", 7 * one_day, "w"},
                                     {"day", one_day, "d"},
                                     {"hour", 3600, "h"},
                                     {"minute", 60, "min"},
                                     {"second", 1, "sec"}}};

class InZone {
 public:
  explicit InZone(const std::string& zone) {
    if (const char* own = std::getenv("TZ")) before_ = own;
    setenv("TZ", zone.c_str(), 1);
    tzset();
  }
  InZone(const InZone&) = delete;
  InZone& operator=(const InZone&) = delete;
  ~InZone() {
    before_ ? setenv("TZ", before_->c_str(), 1) : unsetenv("TZ");
    tzset();
  }

 private:
  std::optional<std::string> before_;
};

// The year, month, day, hour, minute and second; Z, or the offset's sign, hours and minutes.
bool matches_moment(const std::string& text, std::smatch& part) {
  static const std::regex moment(R"((\d{4})[-/](\d\d?)[-/](\d\d?))"
                                 R"((?:[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?)"
                                 R"( *(?:(Z|UTC)|([+-])([01]\d):?([0-5]\d))?)?)");
  return text.size() <= longest_time && std::regex_match(text, part, moment);
}

}  // namespace

std::optional<Seconds> duration_in(const std::string& text) {
  static const std::regex term(R"((\d{1,6}(?:\.\d+)?) *([a-z]+?)s?\b[ ,]*(?:and )?)");
  std::string rest = support::lower(std::string(support::trim(text)));
  if (rest.empty() || rest.size() > longest_time) return std::nullopt;
  Seconds sum = 0;
  for (std::smatch part; !rest.empty(); rest = part.suffix()) {
    if (!std::regex_search(rest, part, term, std::regex_constants::match_continuous))
      return std::nullopt;
    const auto* unit = std::ranges::find_if(units, [&](const Unit& which) {
      return part[2] == which.name || part[2] == which.short_name;
    });
    if (unit == units.end()) return std::nullopt;
    sum += std::llround(std::stod(part[1]) * double(unit->length));
  }
  return sum;
}

std::string duration_text(Seconds duration) {
  std::vector<std::string> terms;
  for (const Unit& unit : units) {
    const Seconds count = duration / unit.length;
    if (unit.length > one_day || count == 0 || terms.size() == 2) continue;
    terms.push_back(fmt::format("{} {}{}", count, unit.name, count == 1 ? "" : "s"));
    duration %= unit.length;
  }
  return terms.empty() ? "0 minutes" : fmt::to_string(fmt::join(terms, " "));
}

bool is_time_zone(const std::string& name) {
  if (name == "UTC") return true;
  const char* folder = std::getenv("TZDIR");
  return name.find('.') == std::string::npos &&
         support::read_file(fmt::format("{}/{}", folder ? folder : "/usr/share/zoneinfo", name))
             .value_or("")
             .starts_with("TZif");
}

std::string zone_written_in(const std::string& moment) {
  std::smatch part;
  if (!matches_moment(moment, part) || !(part[7].matched || part[8].matched)) return "";
  if (part[7].matched) return "UTC";
  // TZ counts its offsets westwards.
  return fmt::format("<{0}{2}{3}>{1}{2}:{3}", part.str(8), part[8] == "+" ? '-' : '+', part.str(9),
                     part.str(10));
}

std::optional<Seconds> moment_in(const std::string& text, const std::string& zone) {
  std::smatch part;
  if (!matches_moment(text, part)) return std::nullopt;
  const auto number = [&](int i) { return part[i].matched ? std::stoi(part[i]) : 0; };
  std::tm wanted{};
  wanted.tm_year = number(1) - 1900;
  wanted.tm_mon = number(2) - 1;
  wanted.tm_mday = number(3);
  wanted.tm_hour = part[4].matched ? number(4) : 23;
  wanted.tm_min = part[4].matched ? number(5) : 59;
  wanted.tm_sec = part[4].matched ? number(6) : 59;
  wanted.tm_isdst = -1;
  const std::string own = zone_written_in(text);
  const InZone in_zone(own.empty() ? zone : own);
  std::tm found = wanted;
  const Seconds moment = std::mktime(&found);
  // mktime() moves 30 February, and the hour that clocks skip in spring, to a time that exists.
  if (found.tm_mon != wanted.tm_mon || found.tm_mday != wanted.tm_mday ||
      found.tm_hour != wanted.tm_hour || found.tm_min != wanted.tm_min)
    return std::nullopt;
  return moment;
}

std::string moment_text(Seconds moment, const std::string& zone) {
  const InZone in_zone(zone);
  const std::time_t time = moment;
  std::tm local{};
  localtime_r(&time, &local);
  return fmt::format("{0:%A} {1} {0:%B %Y, %H:%M} {2}", local, local.tm_mday, local.tm_zone);
}

std::string utc_text(Seconds moment) { return fmt::format("{:%FT%TZ}", fmt::gmtime(moment)); }

}  // namespace lab::classroom
