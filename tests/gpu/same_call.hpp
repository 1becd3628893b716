#pragma once

#include <type_traits>

namespace period_search::gpu {

template <class Type>
concept Word = std::is_integral_v<Type> || std::is_enum_v<Type> || std::is_pointer_v<Type>;

/// Whether a value of our type can stand where the vendor's is expected.
template <class Ours, class Theirs>
constexpr bool same_argument() {
  if constexpr (std::is_same_v<std::remove_const_t<Ours>, std::remove_const_t<Theirs>>) {
    return true;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using OurTarget = std::remove_pointer_t<Ours>;
    using TheirTarget = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_void_v<OurTarget>) {  // A handle, or plain bytes.
      return std::is_class_v<TheirTarget> || std::is_void_v<TheirTarget>;
    } else if constexpr (std::is_class_v<OurTarget>) {
      return sizeof(OurTarget) >= sizeof(TheirTarget);
    } else {
      return same_argument<OurTarget, TheirTarget>();
    }
  } else if constexpr (Word<Ours> && Word<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs);
  } else {
    return false;
  }
}

/// Whether the two function types pass their arguments and their result in the same way.
template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool same_call(OurResult (* /*ours*/)(Ours...), TheirResult (* /*theirs*/)(Theirs...)) {
  if constexpr (sizeof...(Ours) != sizeof...(Theirs)) {
    return false;
  } else {
    return same_argument<OurResult, TheirResult>() && (same_argument<Ours, Theirs>() && ...);
  }
}

template <class Ours, class Theirs>
inline constexpr bool same_call_v = same_call(static_cast<Ours*>(nullptr), static_cast<Theirs*>(nullptr));

}  // namespace period_search::gpu
