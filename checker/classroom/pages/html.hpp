// What the pages of results share. They have no script, and whatever a person wrote is text in
// them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lab::classroom {

std::string html(std::string_view text);
std::string address_of(const std::filesystem::path& file);
std::string whole_page(const std::string& title, const std::string& body);

std::string paragraph(const std::string& text);  // Nothing for no text.
std::string listing(const char* heading, const std::vector<std::string>& items);  // Likewise.
std::string number_cell(std::optional<double> points);
std::string out_of(std::optional<double> points, double most);

}  // namespace lab::classroom
