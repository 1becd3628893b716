#pragma once

// The product of the facets' terms with the basis.

#include "cpu/mirrored_basis.hpp"
#include "cpu/simd/abreast.hpp"

namespace period_search::cpu::HWY_NAMESPACE {

/// The sums of as many kinds from `First` on as have room in the registers.
template <class Number, const SlotCounts& Slots, int First>
class SlotSums {
 public:
  static constexpr int slots_a_pass = first_slot(Slots, symmetry_count);
  static constexpr int first = first_slot(Slots, First);
  static constexpr int end_kind = [] {
    // Even with 32 registers, GCC would keep a sum of 24 slots in memory.
    constexpr int room = lesser(12, vector_registers * 3 / 4 * sizeof(Lanes) / sizeof(Number));
    int kind = First + 1;
    while (kind < symmetry_count && first_slot(Slots, kind + 1) - first <= room) ++kind;
    return kind;
  }();
  static constexpr int end = first_slot(Slots, end_kind);

  /// `values` are the basis functions', in all the slots of a pass. Without `Continues` they start the sums.
  template <bool Continues, int Kind = First, class Term>
  PS_FUNCTION void add(const double* values, const Term& term_of) {
    if constexpr (first_slot(Slots, Kind) < end) {
      // Were it const, GCC would also store it.
      Number term = term_of(Kind);
      constexpr int kind_begin = first_slot(Slots, Kind);
      constexpr int kind_end = first_slot(Slots, Kind + 1);
      PS_UNROLL
      for (int slot = kind_begin; slot < kind_end; ++slot) {
        const Number value(values[slot]);
        sums_[slot - first] = Continues ? multiply_add(value, term, sums_[slot - first]) : value * term;
      }
      add<Continues, Kind + 1>(values, term_of);
    }
  }

  [[nodiscard]] PS_FUNCTION const Number& operator[](int slot) const { return sums_[slot - first]; }

 private:
  Number sums_[end - first];
};

/// Fills all shape columns but the first. `Terms` gives a term from its facet and symmetry.
template <class Terms>
struct ShapeColumns {
  const MirroredBasis& basis;
  Terms terms;
  Lanes factor;
  Lanes* columns;  ///< Column -1 must exist. It takes the slots that are unused.

  [[gnu::noinline]] void fill() const {
    fill<OddOrders, 0>(basis.odd_orders);
    fill<EvenOrders, 0>(basis.even_orders);
  }

 private:
  struct OddOrders {
    using Number = Abreast<2>;  ///< For a function and its twin.
    static constexpr const SlotCounts& slots = odd_order_slots;

    Terms terms;
    FacetAndImage couple;
    PS_FUNCTION Number operator()(int kind) const {
      Number both;
      both.of[0] = terms(couple.facet, odd_order_symmetries[kind]);
      both.of[1] = terms(couple.image, twin_symmetry(odd_order_symmetries[kind]));
      return both;
    }
  };

  struct EvenOrders {
    using Number = Lanes;
    static constexpr const SlotCounts& slots = even_order_slots;

    Terms terms;
    FacetAndImage couple;
    PS_FUNCTION Number operator()(int kind) const {
      const Lanes own = terms(couple.facet, even_order_symmetries[kind / 2]);
      const Lanes mirrored = terms(couple.image, even_order_symmetries[kind / 2]);
      return kind % 2 == 0 ? own + mirrored : own - mirrored;
    }
  };

  /// It holds copies, since for all that the compiler knows a store might change the originals.
  struct Output {
    Lanes factor;
    Lanes* columns;
    const int* slot_columns;
    const Twin* twins;

    PS_FUNCTION void store(int slot, Lanes sum) const { columns[slot_columns[slot]] = sum * factor; }
    PS_FUNCTION void store(int slot, const Abreast<2>& sums) const {
      store(slot, sums.of[0]);
      columns[twins[slot].column] = sums.of[1] * (factor * Lanes(twins[slot].sign));
    }
  };

  template <class Orders, int First>
  PS_FUNCTION void fill(const CoupledBasis& part) const {
    using Sums = SlotSums<typename Orders::Number, Orders::slots, First>;
    const double* values = part.slotted.values.data();
    for (int pass = 0; pass < part.slotted.pass_count; ++pass) {
      Sums sums;
      // From zeros, GCC would keep a sum in memory.
      sums.template add<false>(values, Orders{terms, part.couples.front()});
      values += Sums::slots_a_pass;
      for (const FacetAndImage& couple : std::span(part.couples).subspan(1)) {
        sums.template add<true>(values, Orders{terms, couple});
        values += Sums::slots_a_pass;
      }
      Output output{factor, columns, part.slotted.columns.data(), part.twins.data()};
      PS_UNROLL_BY(32)
      for (int slot = Sums::first; slot < Sums::end; ++slot)
        output.store(pass * Sums::slots_a_pass + slot, sums[slot]);
    }
    if constexpr (Sums::end < Sums::slots_a_pass) fill<Orders, Sums::end_kind>(part);
  }
};

}  // namespace period_search::cpu::HWY_NAMESPACE
