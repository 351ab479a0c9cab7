#include "classroom/class.hpp"

#include "classroom/scheme.hpp"

namespace lab::classroom {

using nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(Student::Source, {{Student::folder, "folder"},
                                               {Student::canvas, "canvas"},
                                               {Student::moodle, "moodle"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Student::Ruling, {{Student::no_ruling, nullptr},
                                               {Student::ruled_late, "late"},
                                               {Student::ruled_on_time, "on time"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, sha256, sent_as, note, offer, fixed, regrades, headers,
                                   last_record, replaced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Student, id, name, source, late, ruling, work, unused, notes,
                                   ruled_late_by, ruled_sent_at, moodle_prefix, predates_worksheets,
                                   sent_since)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Enrolled, id, name, submission, in_team, group, excused, late,
                                   late_by, extended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellHistory, offered, exported, since_export, comments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Given, points, replaced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Change, id, name, heading, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Class::Lesson, folder, reference, version, earlier, cases,
                                   cases_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Class, lab, title, column, seed, use_card, sandbox, lessons,
                                   students, unmatched, scheme, regrading_all, export_digest,
                                   column_found, roster, history, given, unshown, aliases)

namespace {

// Older labs wrote fewer fields.
void complete(json& stored, const json& defaults, std::initializer_list<const char*> fields) {
  for (const char* field : fields) stored.emplace(field, defaults.at(field));
}

}  // namespace

json json_of(const Class& contents) { return contents; }

Class class_from(json stored) {
  complete(stored, Class{},
           {"lab", "scheme", "regrading_all", "export_digest", "column_found", "roster", "history",
            "given", "unshown", "aliases"});
  for (json& lesson : stored.at("lessons"))
    complete(lesson, Class::Lesson{}, {"earlier", "cases", "cases_version"});
  const json older_student = Student{.id = {}, .name = {}, .predates_worksheets = true};
  for (json& student : stored.at("students")) {
    complete(
        student, older_student,
        {"ruled_late_by", "ruled_sent_at", "moodle_prefix", "predates_worksheets", "sent_since"});
    for (json& work : student.at("work"))
      complete(work, Work{}, {"headers", "last_record", "replaced"});
  }
  return stored;
}

}  // namespace lab::classroom
