// The adapter's tests are in JavaScript, since they use Microsoft's own client.
#include "support/process.hpp"
#include "tests/support.hpp"
#include "toolchain/search_path.hpp"

namespace lab::tests {

TEST_CASE("the adapter serves Microsoft's client, and the extension can be packaged") {
  if (!toolchain::find_program("npm"))
    return skip("the adapter and the extension, which need Node.js");
  const fs::path package = root() / "build/kernel-lab.vsix";
  fs::remove(package);
  for (const char* task : {"test", "package"}) {
    const support::Finished finished =
        support::run({{"/bin/sh", root() / "checker/debugger/vscode/npm.sh", task},
                      {},
                      {{"BUILT_LAB", lab_program()}}},
                     {.seconds = 1200});
    CHECK_MESSAGE(finished.ending.succeeded(), finished.output);
  }
  CHECK(fs::exists(package));
}

}  // namespace lab::tests
