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

/// Hands out each facet's Aspect or Slant, in their order. With `Ahead`, the next one waits in registers.
template <class View, class Entry, class Directions, bool Ahead>
class FacetViews {
 public:
  PS_FUNCTION FacetViews(const Normals<Entry>& normals, const Directions& directions)
      : normals_(normals), directions_(directions) {
    if constexpr (Ahead) waiting_ = view(0);
  }

  PS_FUNCTION View take(int facet) {
    if constexpr (Ahead) {
      const View taken = waiting_;
      waiting_ = view(facet + 1);
      return taken;
    } else {
      return view(facet);
    }
  }

 private:
  [[nodiscard]] PS_FUNCTION View view(int facet) const { return {normals_[facet], directions_}; }

  const Normals<Entry>& normals_;
  const Directions& directions_;
  View waiting_;
};

}  // namespace period_search::cpu::HWY_NAMESPACE
