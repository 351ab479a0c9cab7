#include "judge/card_file.hpp"

#include <fmt/format.h>

#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::judge {

protocol::CardModel read_card_model(const std::filesystem::path& file) {
  const auto refuse = [&](const std::string& why) {
    return support::UsageError(
        fmt::format("{} describes no card: {}. ./lab calibrate writes such a file.",
                    support::shown_path(file), why));
  };
  constexpr std::uintmax_t largest = 1 << 20;
  std::error_code error;
  if (const std::uintmax_t size = file_size(file, error); error || size > largest)
    throw refuse(error ? "it cannot be read" : "it is too large");
  const auto figures = nlohmann::json::parse(
      support::normalise_source(support::read_file(file).value_or("")), nullptr, false);
  if (!figures.is_object()) throw refuse("it is no JSON object");
  if (!figures.contains("format") || figures["format"] != 1)
    throw refuse("its \"format\" is not 1");
  protocol::CardModel card;
  protocol::for_each_field(card, [&]<class T>(const std::string& name, T& member) {
    const auto figure = figures.find(name);
    if (figure == figures.end()) throw refuse(fmt::format("it lacks \"{}\"", name));
    if (std::is_same_v<T, double> ? !figure->is_number() || *figure <= 0 || *figure > 1e10
                                  : !figure->is_string())
      throw refuse(
          fmt::format("\"{}\" is not {}", name,
                      std::is_same_v<T, double> ? "a number above 0 and up to 1e10" : "text"));
    figure->get_to(member);
  });
  const auto require_within = [&](const char* name, double least, double most) {
    if (figures[name] < least || figures[name] > most)
      throw refuse(fmt::format("\"{}\" is not from {} to {}", name, least, most));
  };
  require_within("multiprocessors", 1, 4096);
  require_within("threads_per_multiprocessor", 1024, 65536);
  require_within("blocks_per_multiprocessor", 1, 1024);
  require_within("shared_per_multiprocessor", 16384, 1 << 24);
  return card;
}

}  // namespace lab::judge
