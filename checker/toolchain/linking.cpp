#include "toolchain/linking.hpp"

#include <fmt/format.h>

#include <future>
#include <set>
#include <thread>

#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/unsupported.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;

std::vector<Compiled> compile_each(const std::vector<fs::path>& files,
                                   const CompileOptions& options) {
  const std::size_t at_once = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<Compiled>> started;
  std::vector<Compiled> objects;
  while (objects.size() < files.size()) {
    if (started.size() < std::min(files.size(), objects.size() + at_once))
      started.push_back(std::async(std::launch::async, compile, files[started.size()], options));
    else
      objects.push_back(started[objects.size()].get());
  }
  return objects;
}

bool needs_relocation(const protocol::Finding& error) {
  return error.message.find("Unresolved extern") != std::string::npos ||
         error.message.find("is treated as a static definition") != std::string::npos;
}

Compiled link_objects(const std::vector<Program>& objects, const CompileOptions& options) {
  const auto folder = std::make_shared<const support::TemporaryFolder>();
  std::vector<std::string> flags;
  std::vector<Staging> stagings;
  for (const Program& object : objects) {
    const Staging& staging = stagings.emplace_back(object.staging());
    flags.push_back(fmt::format("{}-{}.o", flags.size() + 1, staging.name()));
    fs::copy_file(object.binary(), folder->path() / flags.back());
  }
  Program::Target target = objects[0].target();
  target.relocatable = options.relocatable;
  for (const Program& object : objects)
    target.standard = std::min(target.standard, object.target().standard);
  for (const auto& more : {target_flags(options, target), link_flags(options)})
    flags.insert(flags.end(), more.begin(), more.end());
  flags.insert(flags.end(), {"-o", binary_name});
  const support::Finished linked = support::run(nvcc(flags, folder->path()), compile_limits);
  if (!linked.ending.succeeded()) return {std::nullopt, errors_in(linked, stagings, options)};
  const fs::path binary = folder->path() / binary_name;
  append_frames(binary);
  return {Program(stagings, binary, target, folder), {}};
}

Compiled compile_and_link(const std::vector<fs::path>& files, CompileOptions options) {
  if (files.size() == 1 && !options.relocatable) return compile(files[0], options);

  options.object = true;
  std::vector<Program> objects;
  std::vector<protocol::Finding> errors;
  std::set<unsigned> architectures;
  for (const Compiled& compiled : compile_each(files, options)) {
    errors.insert(errors.end(), compiled.errors.begin(), compiled.errors.end());
    if (compiled.program)
      architectures.insert(objects.emplace_back(*compiled.program).architecture());
  }
  if (!options.relocatable && std::ranges::any_of(errors, needs_relocation))
    options.relocatable = true;
  else if (!errors.empty())
    return {std::nullopt, errors};
  else if (architectures.size() > 1)
    options.architecture = *architectures.begin();
  else
    return link_objects(objects, options);
  return compile_and_link(files, options);
}

}  // namespace

Compiled compile_program(const std::vector<fs::path>& files, CompileOptions options) {
  options.executable = true;
  try {
    return compile_and_link(files, options);
  } catch (const Unsupported& lack) {
    // Plain nvcc would need -lcuda too, but a tensor map is all that most programs want of it.
    if (lack.finding.message.find("the driver API") == std::string::npos) throw;
  }
  options.libraries.emplace_back("cuda");
  return compile_and_link(files, options);
}

}  // namespace lab::toolchain
