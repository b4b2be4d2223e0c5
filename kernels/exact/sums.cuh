/* These add to the sums of sums.h, in any order, and read them. */
#pragma once

#include "arithmetic/sums.h"
#include "kernels/block/atomics.cuh"

/* add(word, digit) gets the nonzero digits, each below 2^32 in size. */
template <class Add>
SW_DEVICE void sw_each_digit(const sw_term &term, Add add) {
    const int within = term.shift % SW_DIGIT_BITS;
    const uint64_t upper = term.magnitude >> (SW_DIGIT_BITS - within);
    const uint32_t digits[] = {static_cast<uint32_t>(term.magnitude << within),
                               static_cast<uint32_t>(upper), static_cast<uint32_t>(upper >> 32)};
    SW_UNROLL
    for (int i = 0; i < 3; i++) {
        if (digits[i] != 0) {
            add(static_cast<uint32_t>(1 + term.shift / SW_DIGIT_BITS + i),
                term.flags == SW_SAW_NEGATIVE ? -int64_t{digits[i]} : int64_t{digits[i]});
        }
    }
}

/* A sum's words lie `stride` apart, and all of them within 2^31 words. */
struct sw_strided_sum {
    int64_t *words;
    uint32_t stride;

    SW_DEVICE bool is_empty() const {
        return words[0] == 0;
    }

    SW_DEVICE void add_in_shared(sw_term term) const {
        atomicOr(reinterpret_cast<uint32_t *>(words), term.flags);
        sw_each_digit(term, [&](uint32_t word, int64_t digit) {
            sw_add_to_shared(words[word * stride], digit);
        });
    }

    SW_DEVICE void add_in_global(sw_term term) const {
        atomicOr(sw_atomic(words), term.flags);
        sw_each_digit(term, [&](uint32_t word, int64_t digit) {
            atomicAdd(sw_atomic(words + word * stride), static_cast<sw_atomic64>(digit));
        });
    }

    /* For the rest, no other thread may be using this sum. */
    SW_DEVICE void add(sw_term term) const {
        words[0] |= term.flags;
        sw_each_digit(term, [&](uint32_t word, int64_t digit) { words[word * stride] += digit; });
    }

    /* This adds it to a sum in global memory, and clears it. */
    SW_DEVICE void move_to(sw_strided_sum global, sw_window window) const {
        if (is_empty()) {
            return;
        }
        atomicOr(sw_atomic(global.words), static_cast<sw_atomic64>(words[0]));
        words[0] = 0;
        SW_NO_UNROLL
        for (uint32_t word = 1; word < sw_sum_words(window); word++) {
            if (int64_t &limb = words[word * stride]; limb != 0) {
                atomicAdd(sw_atomic(global.words + word * global.stride),
                          static_cast<sw_atomic64>(limb));
                limb = 0;
            }
        }
    }

    SW_DEVICE void clear(sw_window window) const {
        SW_NO_UNROLL
        for (uint32_t word = 0; word < sw_sum_words(window); word++) {
            words[word * stride] = 0;
        }
    }

    /* This overwrites the limbs. Most are 0, and independent loads find the others. */
    SW_DEVICE sw_total total(sw_window window) const {
        constexpr int at_once = 8;
        int begin = window.limbs - 1;
        int end = 0;
        SW_NO_UNROLL
        for (int first = 0; first < window.limbs; first += at_once) {
            SW_UNROLL
            for (int i = 0; i < at_once; i++) {
                const int limb = sw_lesser(first + i, window.limbs - 1);
                const bool is_used = words[static_cast<uint32_t>(1 + limb) * stride] != 0;
                begin = is_used ? sw_lesser(begin, limb) : begin;
                end = is_used ? limb + 2 : end; /* The next takes its carry. */
            }
        }
        const sw_window used = {window.unit + begin * SW_DIGIT_BITS,
                                sw_greater(sw_lesser(end, window.limbs) - begin, 0)};
        return {sw_leading_of_limbs(words + static_cast<uint32_t>(1 + begin) * stride,
                                    static_cast<int>(stride), used),
                static_cast<uint64_t>(words[0]), 0, 1};
    }
};
