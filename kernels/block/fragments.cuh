/* A fragment is the elements that one thread holds in registers. This file loads them. */
#pragma once

#include "kernels/block/device.cuh"

struct alignas(SW_VECTOR_BYTES) sw_vector {
    uint32_t words[4];
};

/* Elements are passed around as their bits, zero-extended to a register. */
template <int Width>
using sw_bits_t = std::conditional_t<Width == 8, uint64_t, uint32_t>;

template <int Width, class Visitor>
SW_DEVICE void sw_each_element(const sw_vector &vector, Visitor visit) {
    SW_UNROLL
    for (int i = 0; i < SW_VECTOR_BYTES / Width; i++) {
        if constexpr (Width == 8) {
            visit(uint64_t{vector.words[2 * i + 1]} << 32 | vector.words[2 * i]);
        } else {
            visit(vector.words[i * Width / 4] >> (i * Width % 4 * 8) & ~0U >> (32 - 8 * Width));
        }
    }
}

/* This fragment was loaded as whole vectors. */
template <int Width, int Vectors>
struct sw_packed_fragment {
    static constexpr int elements = Vectors * SW_VECTOR_BYTES / Width;
    sw_vector vectors[static_cast<size_t>(Vectors)];

    template <class Visitor>
    SW_DEVICE void each(Visitor visit) const {
        SW_UNROLL
        for (int i = 0; i < Vectors; i++) {
            sw_each_element<Width>(vectors[i], visit);
        }
    }
};

/* This one was loaded an element at a time. */
template <int Width, int Elements>
struct sw_fragment {
    static constexpr int elements = Elements;
    sw_bits_t<Width> bits[static_cast<size_t>(Elements)];

    template <class Visitor>
    SW_DEVICE void each(Visitor visit) const {
        SW_UNROLL
        for (int i = 0; i < Elements; i++) {
            visit(bits[i]);
        }
    }
};

/* This moves each element to the top of its register. */
template <int Width, int Elements>
SW_DEVICE sw_fragment<Width, Elements> sw_raised(sw_fragment<Width, Elements> fragment) {
    SW_UNROLL
    for (sw_bits_t<Width> &bits : fragment.bits) {
        bits <<= 8 * (sizeof bits - Width);
    }
    return fragment;
}

/* The first `count` elements come from memory, `step` bytes apart. */
template <int Width, int Elements>
SW_DEVICE sw_fragment<Width, Elements> sw_load_spaced(const char *first, int64_t step,
                                                      uint32_t count, sw_bits_t<Width> padding) {
    sw_fragment<Width, Elements> fragment;
    SW_UNROLL
    for (uint32_t i = 0; i < Elements; i++) {
        fragment.bits[i] = padding;
        if (i < count) {
            fragment.bits[i] = static_cast<sw_bits_t<Width>>(sw_load_bits(first, Width));
        }
        first += step;
    }
    return fragment;
}

/* A word is up to a vector wide, and travels in the start of one. */
SW_DEVICE sw_vector sw_load_word(const void *from, uint32_t width) {
    if (width == SW_VECTOR_BYTES) {
        return *static_cast<const sw_vector *>(from);
    }
    const uint64_t bits = sw_load_bits(from, width);
    return {{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32), 0, 0}};
}

SW_DEVICE void sw_store_word(void *to, uint32_t width, const sw_vector &word) {
    if (width == SW_VECTOR_BYTES) {
        *static_cast<sw_vector *>(to) = word;
    } else {
        sw_store_bits(to, width, uint64_t{word.words[1]} << 32 | word.words[0]);
    }
}

/* This loads a batch of elements of a width, from where(i, width), with only one test of that
 * width. They are read once, so the caches should keep other lines instead. */
template <class Bits, size_t Count, class Where>
SW_DEVICE void sw_load_batch(Bits (&batch)[Count], uint32_t width, Where where) {
    const auto load_each = [&](auto word) {
        SW_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            batch[i] = static_cast<Bits>(
                sw_load_passing(reinterpret_cast<const decltype(word) *>(where(i, sizeof word))));
        }
    };
    if (sizeof(Bits) == 8 && width == 8) {
        load_each(uint64_t{});
    } else if (width == 4) {
        load_each(uint32_t{});
    } else if (width == 2) {
        load_each(uint16_t{});
    } else {
        load_each(uint8_t{});
    }
}

/* This drops a batch's first element and returns it, because a rolled loop cannot index registers.
 */
template <class Element, size_t Count>
SW_DEVICE Element sw_shift_out(Element (&batch)[Count], Element last = {}) {
    const Element first = batch[0];
    SW_UNROLL
    for (size_t next = 1; next < Count; next++) {
        batch[next - 1] = batch[next];
    }
    batch[Count - 1] = last;
    return first;
}
