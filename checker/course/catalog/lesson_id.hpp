// A lesson's number, such as "05" or "06b", and which lessons are the lab's own.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>

namespace lab::course {

std::string id_of(const std::filesystem::path& folder);  // "06b", of lessons/06b-maximum.
std::string id_typed_as(std::string_view name);          // "06b", of "6B" or "lesson06b".
bool is_challenge_id(std::string_view id);

const std::set<std::string>& stock_folders();  // The names in lessons/stock.txt.
bool is_stock(const std::filesystem::path& folder);

}  // namespace lab::course
