#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "installer/system.hpp"

namespace period_search::installer {

struct StoredFile {
  std::string contents;
  Access access;

  bool operator==(const StoredFile&) const = default;
};

/// Nothing stands for a file that does not exist.
using FileState = std::optional<StoredFile>;

/// Throws InputError for a symbolic link, which root must not follow out of a folder that other projects'
/// programs can write to.
[[nodiscard]] FileState read_state_of(const std::filesystem::path& file);

/// Changes to the files of one folder, made all together or not at all.
class Changes {
 public:
  explicit Changes(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Files change in the order of these calls. Choose it so that a power cut at any point does no harm.
  void set(const std::string& name, FileState state);

  /// A line for each file that changes.
  [[nodiscard]] std::vector<std::string> describe() const;

  /// Throws std::runtime_error, with every file as it was.
  void apply() const;

 private:
  struct Change {
    std::string name;
    FileState before;
    FileState after;
  };

  std::filesystem::path folder_;
  std::vector<Change> changes_;
};

}  // namespace period_search::installer
