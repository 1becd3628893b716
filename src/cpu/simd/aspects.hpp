#pragma once

// A facet's work is one long chain: cosines, a division, and then its terms. A CPU looks too few instructions
// ahead to overlap two such chains by itself, so the cosines and the division are done for a later facet.

#include "cpu/simd/reciprocals.hpp"
#include "fit/curve1.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

template <class Entry>
struct Normals {
  Vector<Entry> of[most_facets + 1];

  explicit Normals(const ProblemView& problem) {
    for (int facet = 0; facet < problem.facet_count; ++facet) {
      of[facet] = convert<Entry>(load<double>(problem.mesh.normal, facet));
    }
    of[problem.facet_count] = of[0];
  }

  [[nodiscard]] PS_FUNCTION Vector<LanesOf<Entry>> operator[](int facet) const {
    return convert<LanesOf<Entry>>(of[facet]);
  }
};

enum class Lead {
  none,
  one_facet,  ///< It waits in registers.
  all_facets  ///< They wait in memory.
};

/// Hands out each facet's Aspect or Slant, in their order.
template <class View, class Entry, class Directions, Lead lead>
class FacetViews {
 public:
  PS_FUNCTION FacetViews(const Normals<Entry>& normals, const Directions& directions, int facet_count)
      : normals_(normals), directions_(directions) {
    if constexpr (lead != Lead::none) {
      for (int facet = 0; facet < (lead == Lead::all_facets ? facet_count : 1); ++facet)
        waiting_[facet] = view(facet);
    }
  }

  PS_FUNCTION decltype(auto) take(int facet) {
    if constexpr (lead == Lead::none) {
      return view(facet);
    } else if constexpr (lead == Lead::one_facet) {
      const View taken = waiting_[0];
      waiting_[0] = view(facet + 1);
      return View(taken);
    } else {
      return std::as_const(waiting_[facet]);
    }
  }

 private:
  [[nodiscard]] PS_FUNCTION View view(int facet) const { return {normals_[facet], directions_}; }

  const Normals<Entry>& normals_;
  const Directions& directions_;
  View waiting_[lead == Lead::all_facets ? most_facets : 1];
};

}  // namespace period_search::cpu::HWY_NAMESPACE
