// The debugger's expressions are C's, and nothing that is typed brings it down.
#include <fmt/format.h>

#include <random>

#include "tests/debugger/transcript.hpp"

namespace lab::tests {
namespace {

Words structs() { return {debugged("kernels.cu")}; }
std::string into_structs() {
  return "break " + line_with(debugged("kernels.cu"), "pointer->energy(1.5f)") +
         " if threadIdx.x == 6";
}

}  // namespace

// The compiler is the judge of these.
#define AS_IN_C(...) {"print " #__VA_ARGS__, fmt::format("= {} ;", (__VA_ARGS__))}

TEST_CASE("expressions have C's precedence, conversions and literals") {
  // NOLINTBEGIN(bugprone-*,misc-redundant-expression,readability-simplify-boolean-expr)
  converse(structs(), {AS_IN_C(2 + 3 * 4 - 10 / 3), AS_IN_C(-7 / 2 + -7 % 3), AS_IN_C(3U - 5),
                       AS_IN_C(3U - 5L), AS_IN_C(1UL << 63 >> 2), AS_IN_C(-16 >> 2),
                       AS_IN_C(~0U ^ 0xF0), AS_IN_C(0xFFFFFFFF + 1), AS_IN_C(4294967295 + 1),
                       AS_IN_C(017 + 0b11 + 1'000), AS_IN_C((unsigned char)300 + (short)70000),
                       AS_IN_C(int(-2.75) * static_cast<long>(2.5f)), AS_IN_C(7 / 2.0),
                       AS_IN_C(double(16777217) - float(16777217)), AS_IN_C('a' + 1),
                       AS_IN_C(1 < 2   ? 3
                               : 4 > 5 ? 6
                                       : 7),
                       AS_IN_C(!5 || (2 >= 2 && 1 != 1)), AS_IN_C(sizeof(long long) + sizeof(int*)),
                       AS_IN_C(std::size_t{3} - 4)});
  // NOLINTEND(bugprone-*,misc-redundant-expression,readability-simplify-boolean-expr)
}

TEST_CASE("expressions reach all of a kernel's names, and a mistake in one is explained") {
  converse(structs(), {{into_structs(), "Breakpoint 1"},
                       {"continue", "Breakpoint 1"},
                       {"print/x own.charge", "= {0x7, 0x6, 0xfff7} ;"},
                       {"print &in[5] - in", "= 5 ;"},
                       {"print *(in + 2) + *(const char*)in", "= 96 ;"},
                       {"print own.phase == Phase::solid", "= true ;"},
                       {"print limits::widest", "= -5000000000 ;"},
                       {"print max(own.spin, 2) + warpSize", "= 34 ;"},
                       {"print 0 && in[1000]", "= false ;"},
                       {"whatis &own.charge", "short (*)[3]"},
                       {"ptype *pointer", "unsigned int kind : 3;"},
                       {"info variables", "counter = 41"},
                       {"print own.charge[3]", "`own.charge` has 3 elements"},
                       {"print own.postion", "Did you mean `position`?"},
                       {"print threadidx.x", "Did you mean `threadIdx`?"},
                       {"print *(int*)0", "No memory"},
                       {"print own + 1", "no number"},
                       {"print in[1.5]", "no integer"},
                       {"print own.spin = 2", "changes no values"},
                       {"print sqrtf(2)", "cannot call sqrtf()"},
                       {"print (1 + ", "ends too soon"},
                       {"print 1 << 40", "shift of 32 bits by 40"},
                       {"print/q 1", "no format /q"},
                       {"print " + std::string(3000, '-') + "1", "2000 characters"},
                       {"watch 1 + 2", "not kept anywhere"},
                       {"break 20 if wraped > 0", "Did you mean `wrapped`?"},
                       {"break main", "Host code is not stepped"},
                       {"cuda thread 32", "from (0,0,0) to (31,0,0)"},
                       {"cuda thred 3", "Did you mean `thread`?"},
                       {"info locls", "Did you mean `locals`?"},
                       {"contnue", "Did you mean `continue`?"},
                       {"rev", "could be"},
                       {"break order if low.x == 1", "Breakpoint 2"},
                       {"continue", "The condition cannot be tested"}});
}

TEST_CASE("macros, constants and bools have the program's values, or else none") {
  const fs::path file = debugged("unrecorded.cu");
  converse({file, "-DEXTRA=5"},
           {{"break " + line_with(file, "alias +=") + " if both && own == 2 * LAST - 14",
             "Breakpoint 1"},
            {"continue", "thread (1,0,0)"},
            {"lanes both", "false true true false ;"},
            {"lanes either", "true false false true ;"},
            {"lanes passed", "false false true true ;"},
            {"lanes later", "false false false true ;"},
            {"lanes gathered", "true false true false ;"},
            {"print cell == 2 * END", "= true ;"},
            {"print &alias == &cell", "= true ;"},
            {"print braced + config::width + Limits::width", "= 31 ;"},
            {"print config::height", "= 15 ;"},
            {"print TILE + EXTRA", "= 21 ;"},
            {"print width", "several definitions"},
            {"print LANES", "under an #if"},
            {"print $1", "Earlier results are not kept"},
            {"advance", "Name a line"},
            {"who-wrote both", "const bool both"},
            {"delete", ";"},
            {"continue", "Stopped inside the loop"}});
  converse({file, "-DTILE=64"}, {{"print TILE", "= 64 ;"}});
}

TEST_CASE("random commands and expressions get answers or errors") {
  const Words verbs{"print",       "print/x",   "lanes",       "whatis", "ptype", "watch",
                    "display",     "who-wrote", "break 20 if", "break",  "list",  "cuda",
                    "cuda thread", "frame",     "delete",      "info"};
  const Words pieces{"own",
                     "pointer",
                     "in",
                     "first",
                     "pair",
                     "weights",
                     "threadIdx",
                     ".x",
                     ".charge",
                     "->position",
                     ".spin",
                     "[",
                     "]",
                     "[0]",
                     "[-1]",
                     "[1e9]",
                     "(",
                     ")",
                     "*",
                     "&",
                     "@",
                     "@3",
                     "@4000000000",
                     "-",
                     "/",
                     "%",
                     "<<",
                     "?",
                     ":",
                     "::",
                     ",",
                     "0",
                     "-1",
                     "2.5",
                     "1e999",
                     "0x",
                     "99999999999999999999",
                     "(int)",
                     "(void*)",
                     "(Particle*)",
                     "(__half)",
                     "(void)",
                     "sizeof",
                     "'",
                     "\"",
                     "\xff",
                     "min(",
                     "/*",
                     "nullptr"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  Words commands{into_structs(), "continue", "delete"};
  while (commands.size() < 3000) {
    std::string command = verbs[random() % verbs.size()] + " ";
    for (auto count = random() % 5; count-- > 0;) command += pieces[random() % pieces.size()];
    commands.push_back(command);
    if (command.starts_with("display")) commands.emplace_back("undisplay");
  }
  commands.emplace_back("print 6 * 7");
  const Transcript session(structs(), commands);
  CHECK(session.status == 0);
  REQUIRE(session.replies.size() == commands.size() + 1);
  CHECK_SAYS(session.replies[commands.size() - 1], "= 42");
}

}  // namespace lab::tests
