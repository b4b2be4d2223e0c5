/* Even histograms. A block counts in shared memory, and adds its counters to the output once.
 * They are 32 bits wide, and a block takes under 2^31 samples (SW_MOST_PER_BLOCK). Bins that do not
 * fit there are counted straight in the output. */
#include "binning.cuh"
#include "histogram.h"

namespace {

/* Shared memory bounds this, far below 2^32. */
SW_DEVICE uint32_t shared_slots(const sw_histogram_args &args) {
    return static_cast<uint32_t>(args.binning.bins + SW_OUTSIDE_COUNT - args.first_shared);
}

SW_DEVICE uint32_t *clear_counters(const sw_histogram_args &args) {
    auto *counters = sw_shared<uint32_t>();
    for (uint32_t i = threadIdx.x; i < shared_slots(args); i += SW_HISTOGRAM_THREADS) {
        counters[i] = 0;
    }
    __syncthreads();
    return counters;
}

SW_DEVICE void add_to_output(const sw_histogram_args &args, uint64_t slot, uint32_t count) {
    const uint64_t bins = args.binning.bins;
    if (slot < bins) {
        atomicAdd(sw_atomic(args.counts + slot * args.counts_stride), count);
    } else if (args.outside) {
        atomicAdd(sw_atomic(args.outside + (slot - bins) * args.outside_stride), count);
    }
}

SW_DEVICE void flush_counters(const sw_histogram_args &args, const uint32_t *counters) {
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < shared_slots(args); i += SW_HISTOGRAM_THREADS) {
        if (counters[i] != 0) {
            add_to_output(args, args.first_shared + i, counters[i]);
        }
    }
}

template <int Width, class SlotOf>
SW_DEVICE void count_tiles(const sw_histogram_args &args, SlotOf slot_of) {
    uint32_t *counters = clear_counters(args);
    const auto count = [&](sw_bits_t<Width> bits) { atomicAdd(&counters[slot_of(bits)], 1U); };
    sw_read<Width, SW_HISTOGRAM_THREADS, SW_HISTOGRAM_VECTORS>(
        args.source.start, args.source.sweep, [&](sw_bits_t<Width> bits, uint64_t) { count(bits); },
        [&](const sw_tile<Width, SW_HISTOGRAM_VECTORS> &part, uint64_t) {
            part.each(count);
            return true;
        });
    flush_counters(sw_in_place(args), counters);
}

template <int Width, sw_bin_method Method>
SW_KERNEL(SW_HISTOGRAM_THREADS) count_integers(const sw_histogram_args args) {
    count_tiles<Width>(args, [&](sw_bits_t<Width> bits) {
        return sw_slot_of_integer<uint32_t, float>(args.binning, Method, bits);
    });
}

template <int Width, sw_type Type>
SW_KERNEL(SW_HISTOGRAM_THREADS) count_floats(const sw_histogram_args args) {
    count_tiles<Width>(args, [&](sw_bits_t<Width> bits) {
        if constexpr (Type == SW_F64) {
            return sw_slot_of_float<uint32_t>(args.binning, SW_BIN_ESTIMATE64,
                                              sw_bit_cast<double>(bits));
        } else {
            return sw_slot_of_float<uint32_t>(args.binning, SW_BIN_ESTIMATE32,
                                              sw_as_f32(Type, bits));
        }
    });
}

SW_DEVICE uint64_t slot_of_any(const sw_binning &binning, uint64_t bits) {
    if (!binning.is_float) {
        return sw_slot_of_integer<uint64_t, double>(binning, binning.method, bits);
    }
    const double sample = binning.type == SW_F64
                              ? sw_bit_cast<double>(bits)
                              : sw_as_f32(binning.type, static_cast<uint32_t>(bits));
    return sw_slot_of_float<uint64_t>(binning, binning.method, sample);
}

SW_KERNEL(SW_HISTOGRAM_THREADS) count_any(const sw_histogram_args args) {
    uint32_t *counters = clear_counters(args);
    const sw_source &source = args.source;
    sw_each_position(source.sweep.begin, source.sweep.end, [&](uint64_t position) {
        const char *element = source.start + sw_offsets_at(&source.layout, position).first;
        const uint64_t slot = slot_of_any(args.binning, sw_load_bits(element, args.binning.width));
        if (slot >= args.first_shared) {
            atomicAdd(&counters[slot - args.first_shared], 1U);
        } else {
            add_to_output(args, slot, 1);
        }
    });
    flush_counters(args, counters);
}

} // namespace

sw_gpu_error sw_launch_tiled_histogram(const sw_launch *launch, const sw_histogram_args *args) {
    switch (args->binning.type) {
    case SW_F16:
        return sw_start(count_floats<2, SW_F16>, launch, args);
    case SW_BF16:
        return sw_start(count_floats<2, SW_BF16>, launch, args);
    case SW_F32:
        return sw_start(count_floats<4, SW_F32>, launch, args);
    case SW_F64:
        return sw_start(count_floats<8, SW_F64>, launch, args);
    default:
        break;
    }
    if (args->binning.method == SW_BIN_CORRECT) {
        return sw_start(count_integers<8, SW_BIN_CORRECT>, launch, args);
    }
    return sw_for_width(args->binning.width, [&](auto constant) {
        constexpr int width = decltype(constant)::value;
        return args->binning.method == SW_BIN_MULTIPLY
                   ? sw_start(count_integers<width, SW_BIN_MULTIPLY>, launch, args)
                   : sw_start(count_integers<width, SW_BIN_ESTIMATE32>, launch, args);
    });
}

sw_gpu_error sw_launch_general_histogram(const sw_launch *launch, const sw_histogram_args *args) {
    return sw_start(count_any, launch, args);
}
