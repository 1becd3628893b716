#pragma once

// A facet's work is one long chain: cosines, a division, and then its terms. A CPU looks too few instructions
// ahead to overlap two such chains by itself, so the cosines and the division are done for a later facet.

#include "cpu/simd/reciprocals.hpp"
#include "fit/slopes.hpp"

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

/// With too few registers to work ahead, all the slants come first. Each waits where its facet's terms will
/// go, since an array of their own would not fit in the cache beside those.
class StoredSlants {
 public:
  PS_FUNCTION StoredSlants(const Normals<double>& normals, const Bisectors<Lanes>& bisectors, int facet_count,
                           Folded<Lanes>* terms)
      : slants_(reinterpret_cast<Slant<Lanes>*>(terms)) {
    static_assert(sizeof(Slant<Lanes>) == sizeof(Folded<Lanes>));
    for (int facet = 0; facet < facet_count; ++facet) slants_[facet] = {normals[facet], bisectors};
  }

  [[nodiscard]] PS_FUNCTION const Slant<Lanes>& take(int facet) const { return slants_[facet]; }

 private:
  Slant<Lanes>* slants_;
};

}  // namespace period_search::cpu::HWY_NAMESPACE
