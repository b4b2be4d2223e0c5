/* These place the samples of any histogram, a batch of points at a time. A thread's points are
 * `count` positions, a block's width apart, and the rest of its batch repeats the last of them. It
 * may `load` other operands, must `place` the points, and then takes each with `next`. */
#pragma once

#include "kernels/histogram/edges.cuh"
#include "kernels/histogram/tallies.cuh"

template <class Bits, size_t Count, class Where>
SW_DEVICE void sw_load_samples(Bits (&batch)[Count], const sw_real_type &type, Where where) {
    sw_load_batch(batch, type.width, where);
    if (type.is_bool) {
        SW_UNROLL
        for (Bits &bits : batch) {
            bits = bits != 0;
        }
    }
}

/* The common methods are spelled out, so that their constants are loaded once for a batch. */
template <class Slot, size_t Count>
SW_DEVICE void sw_find_slots(const sw_binning &binning, uint64_t (&bits)[Count],
                             Slot (&slots)[Count]) {
    const auto find_each = [&](auto slot_of) {
        SW_UNROLL
        for (size_t i = 0; i < Count; i++) {
            slots[i] = slot_of(bits[i]);
        }
    };
    if (binning.method == SW_BIN_MULTIPLY) {
        find_each([&](uint64_t each) {
            return sw_slot_of_integer<Slot, double>(binning, SW_BIN_MULTIPLY, each);
        });
    } else if (sizeof(Slot) == 4 && binning.method == SW_BIN_ESTIMATE32) {
        if (binning.samples.width == 2) {
            SW_UNROLL
            for (uint64_t &each : bits) {
                each = sw_bit_cast<uint32_t>(
                    sw_as_f32(binning.samples.type, static_cast<uint32_t>(each)));
            }
        }
        find_each([&](uint64_t each) {
            return sw_slot_of_float<Slot>(binning, SW_BIN_ESTIMATE32,
                                          sw_bit_cast<float>(static_cast<uint32_t>(each)));
        });
    } else if (binning.method == SW_BIN_ESTIMATE64 && binning.samples.is_float) {
        find_each([&](uint64_t each) {
            return sw_slot_of_float<Slot>(binning, SW_BIN_ESTIMATE64,
                                          sw_float_as_f64(binning.samples.type, each));
        });
    } else {
        SW_NO_UNROLL
        for (size_t i = 0; i < Count; i++) {
            sw_shift_out(slots, static_cast<Slot>(sw_slot_of_any(binning, sw_shift_out(bits))));
        }
    }
}

/* This joins the slots of all the variables, which `points` loads. A NaN prevails, and otherwise
 * the first variable that is outside its bins. */
template <class Points, class Slot, size_t Count>
SW_DEVICE void sw_place_points(const sw_points_args &args, const Points &points,
                               Slot (&slots)[Count]) {
    /* Between variables, a point that is in no bin has this slot, plus one of SW_OUTSIDE_*. */
    constexpr Slot outside = ~(~Slot{0} >> 1);
    bool are_inside = true;
    SW_NO_UNROLL
    for (int32_t variable = 0; variable < args.tallies.variable_count; variable++) {
        const sw_binning &binning = args.points.binnings[variable];
        const auto bins = static_cast<Slot>(binning.bins);
        uint64_t bits[Count];
        Slot next[Count] = {};
        points.load(bits, args, args.points.samples[variable], binning.samples);
        sw_find_slots(binning, bits, next);
        SW_UNROLL
        for (const Slot slot : next) {
            are_inside &= slot < bins;
        }
        const auto join_each = [&](auto joined) {
            SW_UNROLL
            for (size_t i = 0; i < Count; i++) {
                slots[i] = joined(slots[i], next[i]);
            }
        };
        if (are_inside) {
            join_each([&](Slot before, Slot slot) { return before * bins + slot; });
        } else {
            join_each([&](Slot before, Slot slot) {
                return before >= outside && slot != bins + SW_OUTSIDE_NAN ? before
                       : slot >= bins                                     ? outside + (slot - bins)
                                                                          : before * bins + slot;
            });
        }
    }
    if (!are_inside) {
        SW_UNROLL
        for (Slot &slot : slots) {
            slot = slot >= outside ? slot - outside + static_cast<Slot>(args.tallies.bins) : slot;
        }
    }
}

/* This is for sw_points::is_line. A prefetch would push planes out of the L2 cache. */
template <uint32_t Threads, uint32_t Batch, bool Prefetches>
class sw_placed_on_line {
  public:
    static constexpr uint32_t batch = Batch;

    SW_DEVICE sw_placed_on_line(const sw_points_args &, uint64_t first_point, uint32_t count)
        : first(first_point), last(count - 1) {}

    template <class Bits>
    SW_DEVICE void load(Bits (&bits)[Batch], const sw_points_args &args,
                        const sw_histogram_operand &operand, const sw_real_type &type) const {
        const int64_t stride = operand.counted[0];
        const char *start =
            static_cast<const char *>(operand.data) + static_cast<int64_t>(first) * stride;
        if (last == Batch - 1 && stride == type.width) {
            /* Spelling out the usual case gives its loads constant offsets. */
            sw_load_samples(bits, type, [&](uint32_t i, uint32_t width) {
                return start + i * Threads * width;
            });
        } else {
            sw_load_samples(bits, type, [&](uint32_t i, uint32_t) {
                return start + sw_lesser(i, last) * Threads * stride;
            });
        }
        /* Between them, the lanes ask for the lines of the wave's next batch. */
        const uint32_t ahead = (Batch + threadIdx.x % Batch) * Threads;
        if (Prefetches && first + ahead < args.points.end) {
            sw_prefetch(start + ahead * stride);
        }
    }

    SW_DEVICE void place(const sw_points_args &args) {
        sw_place_points(args, *this, slots);
    }

    SW_DEVICE sw_row_and_slot next() {
        return {0, sw_shift_out(slots)};
    }

  private:
    uint64_t first;
    uint32_t last;
    uint32_t slots[Batch] = {};
};

template <uint32_t Threads>
class sw_placed {
  public:
    static constexpr uint32_t batch = SW_POINTS_BATCH;

    SW_DEVICE sw_placed(const sw_points_args &args, uint64_t first, uint32_t count) {
        const sw_points &points = args.points;
        const uint64_t inner =
            points.rows_are_inner ? points.rows : static_cast<uint64_t>(points.counted.count);
        SW_NO_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            uint64_t sample = first + sw_lesser(i, count - 1) * Threads;
            uint64_t row = 0;
            if (points.rows > 1) {
                const uint64_t outer = sample / inner;
                const uint64_t along = sample - outer * inner;
                row = points.rows_are_inner ? along : outer;
                sample = points.rows_are_inner ? outer : along;
            }
            sw_shift_out(rows, points.first_row + row);
            sw_shift_out(samples, sample);
        }
    }

    template <class Bits>
    SW_DEVICE void load(Bits (&bits)[batch], const sw_points_args &args,
                        const sw_histogram_operand &operand, const sw_real_type &type) const {
        int64_t offsets[batch];
        SW_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            offsets[i] = sw_offset_along(&args.tallies.kept, operand.kept, rows[i]) +
                         sw_offset_along(&args.points.counted, operand.counted, samples[i]);
        }
        sw_load_samples(bits, type, [&](uint32_t i, uint32_t) {
            return static_cast<const char *>(operand.data) + offsets[i];
        });
    }

    SW_DEVICE void place(const sw_points_args &args) {
        sw_place_points(args, *this, slots);
    }

    SW_DEVICE sw_row_and_slot next() {
        return {sw_shift_out(rows), sw_shift_out(slots)};
    }

  private:
    uint64_t rows[batch] = {};
    uint64_t samples[batch] = {};
    uint64_t slots[batch] = {}; /* They count within those rows. */
};
