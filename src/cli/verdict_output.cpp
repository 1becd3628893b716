#include "cli/verdict_output.hpp"

#include <string>
#include <vector>

#include "cli/json_output.hpp"

namespace period_search::cli {
namespace {

Json json_of(const Candidate& candidate) {
  const ResultLine& fit = candidate.fit;
  return {{"period", fit.period},
          {"rms", fit.rms},
          {"chi_square", fit.chi_square},
          {"dark_area", fit.dark_area},
          {"lambda", fit.longitude},
          {"beta", fit.latitude},
          {"simple_chi_square", candidate.simple_chi_square},
          {"under_threshold", candidate.under_threshold},
          {"relation", name_of(candidate.to_best)}};
}

Json json_of(const Seam& seam) {
  return {
      {"from", seam.periods.from}, {"to", seam.periods.to}, {"before", seam.before}, {"after", seam.after}};
}

template <typename Item>
Json json_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

Json number_in(const std::string& text) { return text.empty() ? Json() : Json::parse(text); }

}  // namespace

void print_as_json(const Periodogram& periodogram, const Verdict& verdict) {
  print_json({{"format_version", 1},
              {"verdict", verdict.word()},
              {"reason", verdict.reason},
              {"period", number_in(verdict.format_period(verdict.best().period))},
              {"period_uncertainty", number_in(verdict.format_uncertainty())},
              {"best", json_of(verdict.candidates.front())},
              {"lines", periodogram.fits.size() + periodogram.failed_lines},
              {"failed_lines", periodogram.failed_lines},
              {"points", periodogram.points},
              {"degrees_of_freedom", verdict.degrees_of_freedom},
              {"k", verdict.k},
              {"threshold", verdict.threshold},
              {"minima_under_threshold", verdict.minima_under_threshold},
              {"settled_by_second_look", verdict.settled_by_second_look},
              {"candidates", json_of(verdict.candidates)},
              {"gaps", json_of(periodogram.gaps)},
              {"overlaps", json_of(periodogram.overlaps)},
              {"notes", verdict.notes}});
}

}  // namespace period_search::cli
