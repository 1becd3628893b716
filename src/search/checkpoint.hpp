#pragma once

#include <cstdint>
#include <filesystem>

#include "formats/workunit.hpp"
#include "search/search.hpp"

namespace period_search {

/// A file that holds the state of the search of one range of one workunit. It is valid on any device.
class Checkpoint {
 public:
  Checkpoint(std::filesystem::path file, const Workunit& workunit, LineRange range);

  /// A fresh state if there is no file. Likewise, with a message on standard error, if it is damaged, of
  /// another format version, or for other input.
  [[nodiscard]] SearchState load() const;
  /// Replaces the file atomically. If that fails it throws std::system_error, and the old file stays.
  void save(const SearchState& state) const;
  void remove() const;

 private:
  std::filesystem::path file_;
  std::uint64_t input_digest_;
};

}  // namespace period_search
