/* A bank is a block's exact accumulators, in shared memory.
 *
 * Each is a column of the bank, so neighbouring threads can add to different ones without conflict.
 * The bank remembers which limbs have ever been touched, and reading or clearing a column visits
 * only those: a handful, for most data, of up to 135. Between adding and reading, and between
 * reading and adding again, the block must pass a barrier. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/exact/sum_sizes.h"

SW_DEVICE int64_t sw_combine_words(int word, int64_t one, int64_t other) {
    return word == SW_WORD_FLAGS ? one | other : one + other;
}

class sw_bank {
  public:
    /* This takes sw_bank_bytes of `memory`, which the threads that share it clear. A barrier must
     * follow. */
    SW_DEVICE sw_bank(void *memory, sw_window limb_window, uint32_t column_count,
                      uint32_t thread = threadIdx.x, uint32_t threads = blockDim.x)
        : words(static_cast<int64_t *>(memory) + 1), window(limb_window), columns(column_count) {
        const uint32_t count = 1 + sw_exact_words(window) * columns;
        SW_NO_UNROLL
        for (uint32_t i = thread; i < count; i += threads) {
            static_cast<int64_t *>(memory)[i] = 0;
        }
    }

    SW_DEVICE int64_t &at(int word, uint32_t column) const {
        return words[static_cast<uint32_t>(word) * columns + column];
    }

    SW_DEVICE int64_t &limb(int number, uint32_t column) const {
        return at(SW_WORD_LIMBS + number, column);
    }

    /* Both bounds are kept as maxima, so that zeros mean that nothing is touched. */
    SW_DEVICE void touch(int begin, int end) const {
        atomicMax(&reach()[0], static_cast<uint32_t>(window.limbs - begin));
        atomicMax(&reach()[1], static_cast<uint32_t>(end));
    }

    SW_DEVICE int touched_begin() const {
        return window.limbs - static_cast<int>(reach()[0]);
    }

    /* It includes one limb more, for the carry out of the last. */
    SW_DEVICE int touched_end() const {
        return sw_lesser(static_cast<int>(reach()[1]) + 1, window.limbs);
    }

    /* This returns one word of a total, and clears it. */
    SW_DEVICE int64_t take(int word, sw_replicas replicas) const {
        int64_t value = 0;
        SW_NO_UNROLL
        for (uint32_t i = 0; i < replicas.count; i++) {
            int64_t &replica = at(word, replicas.first + i * replicas.step);
            value = sw_combine_words(word, value, replica);
            replica = 0;
        }
        return value;
    }

    /* This returns a total of `terms` terms, and clears it. */
    SW_DEVICE sw_total take_total(sw_replicas replicas, uint64_t terms) const {
        const int begin = touched_begin();
        const int end = touched_end();
        SW_NO_UNROLL
        for (int number = begin; replicas.count > 1 && number < end; number++) {
            limb(number, replicas.first) = take(SW_WORD_LIMBS + number, replicas);
        }
        const sw_leading sum = sw_leading_of_limbs(
            &limb(sw_lesser(begin, end - 1), replicas.first), static_cast<int>(columns),
            {window.unit + begin * SW_DIGIT_BITS, end - begin});
        SW_NO_UNROLL
        for (int number = begin; number < end; number++) {
            limb(number, replicas.first) = 0;
        }
        return {sum, static_cast<uint64_t>(take(SW_WORD_FLAGS, replicas)),
                static_cast<uint64_t>(take(SW_WORD_NANS, replicas)), terms};
    }

    /* This adds one word to an accumulator in global memory. A limb goes as two digits, so that
     * 2^29 merges fit, which is far more than any grid makes. */
    SW_DEVICE void merge_word(int word, int64_t value, int64_t *accumulator) const {
        sw_atomic64 *to = sw_atomic(accumulator + word);
        const bool splits = word >= SW_WORD_LIMBS && word < SW_WORD_LIMBS + window.limbs - 1;
        const int64_t carry = splits ? value >> SW_DIGIT_BITS : 0;
        const auto digit = static_cast<sw_atomic64>(splits ? value & SW_DIGIT_MASK : value);
        if (digit != 0 && word == SW_WORD_FLAGS) {
            atomicOr(to, digit);
        } else if (digit != 0) {
            atomicAdd(to, digit);
        }
        if (carry != 0) {
            atomicAdd(to + 1, static_cast<sw_atomic64>(carry));
        }
    }

    /* This adds a total to an accumulator in global memory, and clears it. */
    SW_DEVICE void move_to(sw_replicas replicas, int64_t *accumulator) const {
        const int limbs_begin = SW_WORD_LIMBS + touched_begin();
        const int end = sw_greater<int>(SW_WORD_LIMBS + touched_end(), SW_WORD_LIMBS);
        SW_NO_UNROLL
        for (int word = 0; word < end; word = word + 1 == SW_WORD_LIMBS ? limbs_begin : word + 1) {
            merge_word(word, take(word, replicas), accumulator);
        }
    }

    /* This sets a word that no other thread uses. */
    SW_DEVICE void put(int word, uint32_t column, int64_t value) const {
        at(word, column) = value;
        if (word >= SW_WORD_LIMBS && value != 0) {
            touch(word - SW_WORD_LIMBS, word - SW_WORD_LIMBS + 1);
        }
    }

    SW_DEVICE int limb_count() const {
        return window.limbs;
    }

  private:
    int64_t *words;
    sw_window window;
    uint32_t columns;

    SW_DEVICE uint32_t *reach() const {
        return reinterpret_cast<uint32_t *>(words - 1);
    }
};

/* This is one thread's way into a column that others may be adding to as well. */
class sw_bank_sink {
  public:
    SW_DEVICE explicit sw_bank_sink(const sw_bank &target)
        : bank(target), begin(bank.limb_count()) {}

    SW_DEVICE void start(uint32_t new_column) {
        column = new_column;
        flags = 0;
        elements = 0;
    }

    SW_DEVICE void add(int64_t value, int shift) {
        if (value != 0) {
            const sw_digits digits = sw_digits_of(value, shift);
            widen(digits.limb, digits.limb + 3);
            sw_add_to_shared(bank.limb(digits.limb, column), digits.low);
            sw_add_to_shared(bank.limb(digits.limb + 1, column), digits.middle);
            sw_add_to_shared(bank.limb(digits.limb + 2, column), digits.high);
        }
    }

    /* The value is below 2^31, and so needs only two limbs. */
    SW_DEVICE void add_short(int64_t value, int shift) {
        const sw_digits digits = sw_digits_of(value, shift);
        if (value != 0) {
            widen(digits.limb, digits.limb + 2);
            sw_add_to_shared(bank.limb(digits.limb, column), digits.low);
            sw_add_to_shared(bank.limb(digits.limb + 1, column),
                             static_cast<int32_t>(digits.middle));
        }
    }

    SW_DEVICE void add_image(double image) {
        const sw_term term = sw_term_of_image(sw_bit_cast<uint64_t>(image));
        add(sw_signed_value(term), term.shift);
    }

    /* Taking the larger addend from a sum is exact, so one of these differs if the sum rounded. */
    SW_DEVICE void add_fragment_image(double image) {
        const double sum = held + image;
        const bool is_exact = sum - held == image && sum - image == held;
        if (!is_exact) {
            add_image(held);
        }
        held = is_exact ? sum : image;
    }

    SW_DEVICE void note(uint32_t new_flags) {
        flags |= new_flags;
    }

    SW_DEVICE void note_nan() const {
        sw_add_to_shared(bank.at(SW_WORD_NANS, column), 1);
    }

    /* A thread calls this for each fragment. An element adds at most two digits to a limb, and a
     * block has at most 512 threads, so carrying this often keeps a limb within its 2^30 digits. */
    SW_DEVICE void count(uint32_t fragment_elements) {
        elements += fragment_elements;
        if (elements > SW_MOST_PER_BLOCK / 1024) {
            elements = 0;
            carry();
        }
    }

    SW_DEVICE void stop() {
        add_image(held);
        held = 0;
        if (flags != 0) {
            atomicOr(halves_of(bank.at(SW_WORD_FLAGS, column)), flags);
        }
    }

  private:
    sw_bank bank;
    int begin; /* This thread has told the bank of these limbs. */
    int end = 0;
    uint32_t column = 0;
    uint32_t flags = 0;
    uint32_t elements = 0;
    double held = 0; /* These images have not gone to the bank yet. */

    SW_DEVICE static uint32_t *halves_of(int64_t &word) {
        return reinterpret_cast<uint32_t *>(&word);
    }

    SW_DEVICE void widen(int new_begin, int new_end) {
        if (new_begin < begin || new_end > end) {
            begin = sw_lesser(begin, new_begin);
            end = sw_greater(end, new_end);
            bank.touch(begin, end);
        }
    }

    /* This moves each high half to the limb above. The total is the same after each step, so other
     * threads may go on adding. */
    SW_DEVICE void carry() {
        const int last = sw_lesser(end, bank.limb_count() - 1);
        SW_NO_UNROLL
        for (int number = begin; number < last; number++) {
            const auto high =
                static_cast<int32_t>(atomicExch(halves_of(bank.limb(number, column)) + 1, 0U));
            if (high != 0) {
                widen(number, number + 2);
                sw_add_to_shared(bank.limb(number + 1, column), high);
            }
        }
    }
};
