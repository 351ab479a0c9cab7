// Assignment files and submissions, as people send them.
#include "classroom/download.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

using classroom::Student;

// Each file's "hash" is its text, so a test can see which was taken.
struct Intake {
  explicit Intake(const fs::path& download) {
    const School school("[lessons]\n05 = 10\n06 = 10\n");
    const classroom::Keep keep = [](const Student&, const std::string&, const std::string& bytes) {
      return support::normalise_source(bytes);
    };
    const classroom::Download read =
        read_download(download, {}, classroom::load_assignment(school / "hw.toml"), keep);
    for (const Student& student : read.students) {
      students[student.id] = student;
      for (const auto& [lesson, work] : student.work)
        taken[student.id + " " + lesson] = work.sha256;
    }
    unmatched = read.unmatched;
  }

  std::map<std::string, Student> students;
  Files taken;
  Words unmatched;
};

Intake intake_of(const Files& files) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"download.zip", zip_of(files)}});
  write_files(folder.path() / "unpacked", files);
  const Intake zipped(folder.path() / "download.zip");
  const Intake unpacked(folder.path() / "unpacked");
  CHECK(json(zipped.taken) == json(unpacked.taken));
  CHECK(zipped.unmatched == unpacked.unmatched);
  return zipped;
}

bool can_unzip() {
  if (!classroom::has_archive_library()) skip("archives, which need libarchive");
  return classroom::has_archive_library();
}

template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const support::UsageError& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace

TEST_CASE("an assignment file is read as editors save it") {
  const School school;
  const std::string text =
      "title = \"Übung 2\"\r\nlate_penalty = 12.5\r\n[lessons]\r\nLesson06 = 4\r\n0 = "
      "2.5\r\n[split]\r\ncorrectness = 1\r\ntime = 3\r\n";
  for (const std::string& bytes :
       {text, "\xEF\xBB\xBF" + text, support::convert(text, "UTF-8", "UTF-16").value_or("")}) {
    support::write_file(school / "hw.toml", bytes);
    const classroom::Assignment assignment = classroom::load_assignment(school / "hw.toml");
    CHECK(assignment.title == "Übung 2");
    CHECK(assignment.late_penalty == 12.5);
    REQUIRE(assignment.parts.size() == 2);
    CHECK(assignment.points_for(assignment.parts[0]) ==
          classroom::Shares{2.5, 0, 0});  // 00 is not timed.
    CHECK(assignment.points_for(assignment.parts[1]) == classroom::Shares{1, 0, 3});
  }
}

TEST_CASE("a bad assignment file is refused, with the line and the cause") {
  const Files refusals{{"", "[lessons] is missing"},
                       {"[lessons]\n", "hw.toml:2: [lessons] needs a line"},
                       {"[lessons]\n99 = 1\n", "hw.toml:3: There is no lesson \"99\""},
                       {"[lessons]\n05 = -1\n", "hw.toml:3: A lesson's points must be a number"},
                       {"[lessons]\n05 = nan\n", "hw.toml:3: A lesson's points must be a number"},
                       {"[lessons]\n05 = 2,5\n", "decimal points"},
                       {"[lessons]\n05 = 1\n5 = 1\n", "Lesson 05 is listed twice"},
                       {"[lessons]\n05 = 1\nhints = false\n", "hw.toml:4: Move `hints` above"},
                       {"late = 5\n[lessons]\n05 = 1\n", "hw.toml:2: There is no setting `late`"},
                       {"late_penalty = 150\n[lessons]\n05 = 1\n", "from 0 to 100"},
                       {"hints = \"no\"\n[lessons]\n05 = 1\n", "true or false"},
                       {"folders = [\"gone\"]\n[lessons]\n05 = 1\n", "holds neither"},
                       {"[lessons]\n05 = 1\n[split]\nspeed = 1\n", "no `speed`"}};
  for (const auto& refusal : refusals) {
    const School school(refusal.first);
    CHECK_SAYS(refusal_of([&] { classroom::load_assignment(school / "hw.toml"); }), refusal.second);
  }
}

TEST_CASE("a lesson's file is found under the names that people give it") {
  if (!can_unzip()) return;
  Files files{{"ann/__MACOSX/._lesson05.cu", "litter"}, {"ann/.DS_Store", "litter"}};
  const Words names{"Lesson05.CU",          "lesson05 (1).cu",
                    "lesson5.cu",           "lesson05-1.cu",
                    "lesson_05.cu",         "lesson05.cu.txt",
                    "lesson05 - Copy.cu",   "hw/lessons/05-reduction-strided/lesson05.cu",
                    "ann_lesson05_final.cu"};
  Files expected;
  for (const std::string& name : names) {
    const std::string id = "zoë " + std::to_string(expected.size());
    files[(fs::path(id) / name).string()] = expected[id + " 05"] = name;
  }
  files["bob/work.zip"] =
      zip_of({{"inner.zip", zip_of({{"a\\lesson06.cu", "deep"}})}, {"lesson050.cu", "other"}});
  files["cyd.zip"] = zip_of({{"lesson05.cu", "cyd's"}, {".starter/lesson05.cu", "not this"}});
  expected.insert({{"bob 06", "deep"}, {"cyd 05", "cyd's"}});
  const Intake intake = intake_of(files);
  CHECK(json(intake.taken) == json(expected));
  CHECK(intake.students.at("ann").work.empty());
  CHECK(intake.students.at("bob").unused == Words{"work.zip/lesson050.cu"});
  CHECK(intake.students.at("zoë 0").work.at("05").note.empty());
  CHECK_SAYS(intake.students.at("zoë 8").work.at("05").note, "ann_lesson05_final.cu was taken");
}

TEST_CASE("downloads from Canvas and Moodle are sorted by id, and what is nobody's is listed") {
  if (!can_unzip()) return;
  for (const std::string wrapping : {"", "submissions/", "a/b/"}) {
    const Intake canvas = intake_of({{wrapping + "de_la_peña_josé_LATE_12_900_lesson05.cu", "a"},
                                     {wrapping + "de_la_peña_josé_12_901_2026_12_lesson06.cu", "b"},
                                     {wrapping + "LATE_anon_aB3x9_902_lesson05.cu", "c"},
                                     {wrapping + "roe_14_text.html", "d"},
                                     {wrapping + "lesson05.cu", "e"}});
    CHECK(json(canvas.taken) ==
          json{{"12 05", "a"}, {"12 06", "b"}, {"14 05", ""}, {"14 06", ""}, {"aB3x9 05", "c"}});
    CHECK(canvas.students.at("12").name == "de_la_peña_josé");
    CHECK(canvas.students.at("12").late);
    CHECK(canvas.students.at("aB3x9").late);
    CHECK_FALSE(canvas.students.at("14").late);
    CHECK(canvas.unmatched == Words{wrapping + "lesson05.cu"});

    const Intake moodle =
        intake_of({{wrapping + "Zoë Ng_7_assignsubmission_file/lesson05.cu", "a"},
                   {wrapping + "Zoë Ng_8_assignsubmission_file_Lesson5.cu", "b"},
                   {wrapping + "Participant_9_assignsubmission_file_/lesson06.cu", "c"}});
    CHECK(json(moodle.taken) == json{{"7 05", "a"}, {"8 05", "b"}, {"9 06", "c"}});
    CHECK(moodle.students.at("8").name == "Zoë Ng");

    const Intake folders =
        intake_of({{wrapping + "ann/lesson05.cu", "a"}, {wrapping + "bob/src/lesson05.cu", "b"}});
    CHECK(json(folders.taken) == json{{"ann 05", "a"}, {"bob 05", "b"}});
  }
  CHECK(json(intake_of({{"ann/src/lesson05.cu", "a"}, {"ann/more/lesson06.cu", "b"}}).taken) ==
        json{{"ann 05", "a"}, {"ann 06", "b"}});
}

TEST_CASE("where two files may be meant, neither is guessed") {
  if (!can_unzip()) return;
  const Intake intake =
      intake_of({{"ann/lesson05.cu", "one"},
                 {"ann/lesson05 (1).cu", "other"},
                 {"bob/lesson05.cu", "same\n"},
                 {"bob/lesson05 (1).cu", "same\r\n"},
                 {"cyd/lesson05.cu", text_of(course::find_lesson("05").starter())},
                 {"cyd/lesson05 (1).cu", "mended"},
                 {"dee/homework.cu", "which?"}});
  CHECK(json(intake.taken) == json{{"ann 05", ""},
                                   {"bob 05", "same\n"},
                                   {"cyd 05", "mended"},
                                   {"dee 05", ""},
                                   {"dee 06", ""}});
  CHECK_SAYS(intake.students.at("ann").work.at("05").note,
             "lesson05 (1).cu and lesson05.cu differ");
  CHECK_SAYS(intake.students.at("dee").work.at("05").note, "homework.cu may be meant");
}

TEST_CASE("what may be an answer is not taken for no answer, and the lab's own files are not one") {
  if (!can_unzip()) return;
  const std::string starter = text_of(course::find_lesson("05").starter());
  for (const std::string name : {"hw2.cu", "lessons/05-x/answer.cu", "lesson05.cpp", "lesson05"})
    CHECK(intake_of({{"ann/lesson05.cu", starter}, {"ann/" + name, "mine"}})
              .taken.at("ann 05")
              .empty());
  const Intake intake = intake_of({{"ann/lessons/05-x/lesson05.cu", starter},
                                   {"ann/solutions/05-x/lesson05.cu", "stock"},
                                   {"ann/lessons/common/reduction_example.cu", ""},
                                   {"bob/solutions/lesson05.cu", "bob's"},
                                   {"bob/.#lesson05.cu", "lock"},
                                   {"cyd/build/lesson05.cu", std::string("o\0k\0", 4)}});
  CHECK(json(intake.taken) == json{{"ann 05", starter}, {"bob 05", "bob's"}, {"cyd 05", "ok"}});
}

TEST_CASE("the headers that an answer includes are taken with it, and no other file") {
  if (!can_unzip()) return;
  const std::string answer = "#include \"util.cuh\"\n#include \"cuda_runtime.h\"\n";
  const Intake intake =
      intake_of({{"ann/lessons/05-x/lesson05.cu", answer},
                 {"ann/lessons/05-x/util.cuh",
                  "#include \"util.cuh\"\n # include \"../common/deep/kernels.cu\"\n"},
                 {"ann/lessons/common/deep/kernels.cu", "kernels"},
                 {"ann/lessons/06-x/util.cuh", "another"},
                 {"bob/lesson05.cu", answer},
                 {"bob/Util-1.cuh", "renamed by the site"},
                 {"cyd/lesson05.cu", answer},
                 {"cyd/util-1.cuh", "one"},
                 {"cyd/util-2.cuh", "other"},
                 {"dee/lesson05.cu", "#include \"../bob/Util-1.cuh\"\n#include \"/etc/passwd\"\n"},
                 {"eve/lesson05.cu", answer},
                 {"eve/util.cuh", std::string(2 << 20, ' ')}});
  const auto work = [&](const char* id) { return intake.students.at(id).work.at("05"); };
  CHECK(work("ann").headers.size() == 2);
  CHECK(work("ann").headers.at("../common/deep/kernels.cu") == "kernels");
  CHECK(intake.students.at("ann").unused == Words{"lessons/06-x/util.cuh"});
  CHECK_FALSE(intake.students.at("ann").work.contains("06"));
  CHECK(work("bob").headers == Files{{"util.cuh", "renamed by the site"}});
  CHECK_SAYS(work("cyd").note, "util-1.cuh and util-2.cuh differ");
  CHECK(work("dee").headers.empty());
  CHECK_SAYS(work("eve").note, "It includes util.cuh, which is a link, is over 1 MiB");
}

TEST_CASE("one odd file does not change how a download is read") {
  if (!can_unzip()) return;
  const Intake wrapped =
      intake_of({{"all/ann/lesson05.cu", "a"}, {"all/bob/lesson05.cu", "b"}, {"roster.csv", ""}});
  CHECK(json(wrapped.taken) == json{{"ann 05", "a"}, {"bob 05", "b"}});
  CHECK(wrapped.unmatched == Words{"roster.csv"});
  const std::string zip = zip_of({{"lesson05.cu", "x"}});
  CHECK(intake_of({{"ann.zip", zip}, {"bob.zip", zip}, {"cyd_2026_12_01.zip", zip}})
            .students.contains("cyd_2026_12_01"));
}

TEST_CASE("a dangerous archive is refused by name, and costs no other student anything") {
  if (!can_unzip()) return;
  const std::string whole = zip_of({{"lesson05.cu", "fine"}});
  const Files dangers{
      {"../../lesson06.cu in it leads out",
       zip_of({{"!/lesson05.cu", "first"}, {"../../lesson06.cu", "x"}})},
      {"/lesson05.cu in it leads out", zip_of({{"/lesson05.cu", "x"}})},
      {"lesson05.cu in it is a link", zip_with_link("lesson05.cu", "../bob/lesson05.cu")},
      {"zeros in it expands", zip_of({{"zeros", std::string(65 << 20, '0')}})},
      {"cannot be read as an archive", whole.substr(0, whole.size() / 2)}};
  for (const auto& danger : dangers) {
    const Intake intake = intake_of({{"ann/work.zip", danger.second}, {"bob/work.zip", whole}});
    CHECK(json(intake.taken) == json{{"ann 05", ""}, {"ann 06", ""}, {"bob 05", "fine"}});
    CHECK_SAYS(intake.students.at("ann").notes.at(0), danger.first);
    CHECK_SAYS(intake.students.at("ann").notes.at(0), "work.zip");

    const TemporaryFolder folder;
    write_files(folder.path(), {{"download.zip", danger.second}});
    CHECK_SAYS(refusal_of([&] { return Intake(folder.path() / "download.zip"); }), danger.first);
  }

  const TemporaryFolder folder;
  write_files(folder.path(),
              {{"ann/lesson06.cu", std::string(2 << 20, ' ')}, {"bob/lesson05.cu", "bob's"}});
  fs::create_symlink("../bob/lesson05.cu", folder.path() / "ann/lesson05.cu");
  const Intake intake(folder.path());
  CHECK_SAYS(intake.students.at("ann").work.at("05").note, "lesson05.cu is refused: it is a link");
  CHECK_SAYS(intake.students.at("ann").work.at("06").note, "over 1 MiB");
}

}  // namespace lab::tests
