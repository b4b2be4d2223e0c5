/* These are the exact sums of a dot or a variance, for accumulators and for the results that an
 * estimate leaves in doubt. */
#include "backend_cpu/reduce/moments/moment_sums.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"

enum {
    FEWEST_SLICED = 16,
    BETWEEN_CARRIES = 1 << 26 /* An element adds at most three digits to a limb. */
};

void cpu_clear_exact_moments(const sw_moment_recipe *recipe, cpu_exact_moments *total) {
    total->flags = total->nans = 0;
    memset(total->products, 0, (size_t)recipe->result.window.limbs * sizeof(int64_t));
    memset(total->sum, 0, (size_t)recipe->mean.window.limbs * sizeof(int64_t));
}

static void carry(const sw_moment_recipe *recipe, cpu_exact_moments *total) {
    sw_carry_limbs(total->products, 1, recipe->result.window.limbs);
    sw_carry_limbs(total->sum, 1, recipe->mean.window.limbs);
}

/* Signs are as good as random, so no branch depends on one. `minus` is -1 or 0. */
CPU_INLINE void add_pieces(int64_t *limbs, unsigned __int128 magnitude, int shift, int64_t minus,
                           int pieces) {
    sw_product rest = {magnitude, shift, SW_SAW_POSITIVE};
    for (int piece = 0; piece < pieces; piece++) {
        const sw_digits digits =
            sw_digits_of((sw_take_piece(&rest) ^ minus) - minus, shift + piece * SW_PIECE_BITS);
        limbs[digits.limb] += digits.low;
        limbs[digits.limb + 1] += digits.middle;
        limbs[digits.limb + 2] += digits.high;
    }
}

CPU_INLINE uint64_t bits_at(const char *start, const cpu_walk *walk, int operand, int64_t i,
                            uint32_t width) {
    return sw_load_bits(start + (walk->offsets[operand] + i * walk->strides[operand]), width);
}

static void add_integers(const sw_real_type *type, const cpu_part *part, const cpu_walk *walk,
                         cpu_exact_moments *total) {
    for (int64_t i = 0; i < walk->length; i++) {
        const uint64_t bits = bits_at(part->input, walk, 0, i, type->width);
        const int64_t minus = -(int64_t)((bits & type->sign_bit) != 0);
        const uint64_t magnitude =
            sw_term_of_integer(type->sign_bit, type->is_bool ? bits != 0 : bits).magnitude;
        add_pieces(total->sum, magnitude, 0, minus, 2);
        add_pieces(total->products, (unsigned __int128)magnitude * magnitude, 0, 0, 3);
    }
    total->flags |= SW_SAW_POSITIVE;
}

static void add_special(const sw_moment_recipe *recipe, bool is_dot, uint64_t bits,
                        uint64_t factor_bits, cpu_exact_moments *total) {
    const sw_term term = sw_term_of(&recipe->addends, bits);
    if (is_dot) {
        total->flags |= sw_product_of(term, sw_term_of(&recipe->addends, factor_bits)).flags;
    } else if (recipe->result.skip_nan && sw_is_nan_term(term)) {
        total->nans++;
    } else {
        total->flags |= term.flags;
    }
}

CPU_INLINE void add_floats(sw_type type, const sw_moment_recipe *recipe, const cpu_part *part,
                           const cpu_walk *walk, cpu_exact_moments *total) {
    const sw_format format = sw_format_of(type);
    const uint64_t infinity = sw_format_infinity(format);
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    const bool is_dot = part->factor != NULL;
    int64_t flags = 0;
    for (int64_t i = 0; i < walk->length; i++) {
        const uint64_t bits = bits_at(part->input, walk, 0, i, width);
        const uint64_t factor_bits = is_dot ? bits_at(part->factor, walk, 1, i, width) : bits;
        if ((bits & infinity) == infinity || (factor_bits & infinity) == infinity) {
            add_special(recipe, is_dot, bits, factor_bits, total);
            continue;
        }
        const sw_term one = sw_term_of_finite(format, bits);
        const sw_term other = sw_term_of_finite(format, factor_bits);
        const int64_t minus = -(int64_t)((is_dot ? bits ^ factor_bits : bits) >> (8 * width - 1));
        flags |= (minus & SW_SAW_NEGATIVE) | (~minus & SW_SAW_POSITIVE);
        add_pieces(total->products, (unsigned __int128)one.magnitude * other.magnitude,
                   one.shift + other.shift, is_dot ? minus : 0, type == SW_F64 ? 2 : 1);
        if (!is_dot) {
            add_pieces(total->sum, one.magnitude, one.shift, minus, 1);
        }
    }
    total->flags |= (uint64_t)flags;
}

/* This gives an operand's elements side by side, in `room` if they must be copied. */
CPU_INLINE const char *packed(sw_type type, const char *start, const cpu_walk *walk, int operand,
                              uint64_t *room) {
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    if (walk->strides[operand] == width) {
        return start + walk->offsets[operand];
    }
    for (int64_t i = 0; i < walk->length; i++) {
        cpu_set_word(room, i, width, bits_at(start, walk, operand, i, width));
    }
    return (const char *)room;
}

CPU_INLINE void add_blocks(sw_type type, const cpu_device *device, const sw_moment_recipe *recipe,
                           const cpu_part *part, const cpu_walk *walk, cpu_exact_moments *total) {
    uint64_t room[2][CPU_SLICED_BLOCK];
    cpu_walk block = *walk;
    for (int64_t left = walk->length; left > 0; left -= block.length) {
        bool is_added = false;
        block.length = left;
        if (left >= FEWEST_SLICED) {
            block.length = cpu_min(left - left % CPU_SLICED_STEP, CPU_SLICED_BLOCK);
            const cpu_moment_run run = {
                type, packed(type, part->input, &block, 0, room[0]),
                part->factor ? packed(type, part->factor, &block, 1, room[1]) : NULL, block.length,
                0};
            is_added = CPU_PICK(device, cpu_slice_moments)(recipe, &run, total);
        }
        if (!is_added) {
            add_floats(type, recipe, part, &block, total);
        }
        block.offsets[0] += block.length * block.strides[0];
        block.offsets[1] += block.length * block.strides[1];
    }
}

static void add_run(const cpu_device *device, const sw_moment_recipe *recipe, const cpu_part *part,
                    const cpu_walk *walk, cpu_exact_moments *total) {
    if (recipe->addends.type.is_float) {
        CPU_WITH_FLOAT_TYPE(recipe->addends.type.type, type,
                            add_blocks(type, device, recipe, part, walk, total));
    } else {
        add_integers(&recipe->addends.type, part, walk, total);
    }
}

void cpu_add_exact_moments(const cpu_device *device, const sw_moment_recipe *recipe,
                           const sw_layout *layout, const cpu_part *part, int64_t first,
                           int64_t count, cpu_exact_moments *total) {
    for (int64_t done = 0; done < count; done += BETWEEN_CARRIES) {
        for (cpu_walk walk =
                 cpu_walk_from(layout, first + done, cpu_min(count - done, BETWEEN_CARRIES));
             walk.length > 0; cpu_walk_on(&walk)) {
            add_run(device, recipe, part, &walk, total);
        }
        carry(recipe, total);
    }
}

void cpu_merge_exact_moments(const sw_moment_recipe *recipe, cpu_exact_moments *total,
                             const cpu_exact_moments *other) {
    total->flags |= other->flags;
    total->nans += other->nans;
    for (int limb = 0; limb < recipe->result.window.limbs; limb++) {
        total->products[limb] += other->products[limb];
    }
    for (int limb = 0; limb < recipe->mean.window.limbs; limb++) {
        total->sum[limb] += other->sum[limb];
    }
}

uint64_t cpu_round_exact_moments(const sw_moment_recipe *recipe, bool is_dot,
                                 cpu_exact_moments *total, int64_t elements, uint64_t *mean_bits) {
    const sw_recipe *plain = is_dot ? &recipe->result : &recipe->mean;
    const sw_total sum = {
        sw_leading_of_limbs(is_dot ? total->products : total->sum, 1, plain->window), total->flags,
        total->nans, (uint64_t)elements};
    if (is_dot) {
        return sw_float_result(sum, plain);
    }
    *mean_bits = recipe->has_mean ? sw_float_result(sum, plain) : 0;
    return sw_exact_variance(total->products, total->sum, 1, sum, recipe);
}
