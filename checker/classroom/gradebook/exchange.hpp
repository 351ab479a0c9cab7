// The gradebook between runs: the export that is kept, and the changes that people make in
// gradebook.csv and on the site.
#pragma once

#include "classroom/by_hand/edits.hpp"
#include "classroom/gradebook.hpp"

namespace lab::classroom {

inline constexpr const char* gradebook_name = "gradebook.csv";

// Gives the ledger the roster of a new export, or of the one that is kept. It writes nothing.
void read_roster(Ledger& ledger, const Assignment& assignment,
                 const std::optional<fs::path>& fresh);
// It is kept, so that no later run leaves gradebook.csv behind the marks.
void keep_export(Ledger& ledger, const fs::path& fresh);

// Each makes a mark by hand of a mark that a person has changed.
Notices take_changes_on_site(Ledger& ledger, const Assignment& assignment);
Notices take_edits_to_gradebook(Ledger& ledger, const Assignment& assignment);

std::optional<Gradebook> kept_gradebook(const Ledger& ledger, const Assignment& assignment);
// Of the column that has its marks. Canvas's is known by its number, which a new name leaves alone.
std::map<std::string, CellHistory>& history_of(const Gradebook& book, Ledger& ledger);
void put_last(std::vector<double>& marks, double points);

}  // namespace lab::classroom
