// The instructor's own export from Canvas or Moodle.
#pragma once

#include "classroom/assignment.hpp"
#include "classroom/gradebook/roster.hpp"

namespace lab::classroom {

class Gradebook {
 public:
  // Finds the students' rows and the column for their marks, or throws UsageError. `last` is the
  // header that took the marks before.
  Gradebook(const fs::path& file, const Assignment& assignment,
            const std::optional<std::string>& column, const Students& students,
            const std::string& last = {});

  const std::map<std::size_t, Enrolled>& roster() const { return roster_; }  // By row.
  const Layout& layout() const { return layout_; }
  std::string heading() const { return sheet_.table.at(sheet_.header_row, layout_.marks); }

  // Each is for the rows of an Enrolled's key.
  std::string cell(const std::string& key, std::optional<std::size_t> column) const;
  void set(const std::string& key, std::size_t column, const std::string& text);
  void set_mark(const std::string& key, double points);

  // Into the rows that are joined with that submission, or only into those with `key`.
  void enter(const Student& student, std::optional<double> total, const std::string& key = {});
  void remark(std::string text) { remarks_.push_back(std::move(text)); }

  std::string bytes() const;  // To upload.
  std::string whole_bytes() const { return sheet_.table.bytes(); }
  std::vector<std::string> remarks() const;  // What the instructor should know before uploading it.

 private:
  void enter(const Enrolled& row, const std::string& name, std::optional<double> total);

  Sheet sheet_;
  Layout layout_;
  std::map<std::size_t, Enrolled> roster_;
  std::multimap<std::string, std::size_t> by_key_;
  std::map<std::string, std::set<std::string>> keys_by_submission_;
  std::size_t entered_ = 0;
  std::vector<std::string> remarks_;
};

}  // namespace lab::classroom
