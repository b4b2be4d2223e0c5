/* These scan floats again, with an exact sum in shared memory for each thread. A chunk's total is
 * its carried limbs, and then its flags, with 16 bits for each so that words only need adding. */
#include "kernels/scan/chunks.cuh"

namespace {

constexpr uint32_t flag_count = 4;

SW_DEVICE sw_running_exact own_sum() {
    return {sw_shared<int64_t>() + threadIdx.x, SW_SCAN_EXACT_THREADS, 0, 0, false};
}

SW_DEVICE uint64_t element_at(const sw_scan_args &args, const sw_chunk &chunk, uint64_t place) {
    return sw_load_bits(chunk.input_at(args, place), args.scanner.ordering.width);
}

SW_KERNEL(SW_SCAN_EXACT_THREADS) total_exactly(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    if (!sw_is_due(given)) {
        return;
    }
    sw_each_chunk<SW_SCAN_EXACT_THREADS, 1>(given, [&](const sw_chunk &chunk) {
        const uint64_t after = chunk.after_last_restart<1>(sw_in_place(given));
        sw_running_exact sum = own_sum();
        sw_clear_exact(&given.scanner, &sum);
        SW_NO_UNROLL
        for (uint64_t place = after != 0 ? after - 1 : chunk.begin; place < chunk.end; place++) {
            const sw_scan_args &args = sw_in_place(given);
            sw_add_exact(&args.scanner, &sum, element_at(args, chunk, place));
        }
        const sw_scan_args &args = sw_in_place(given);
        const uint32_t limbs = args.words - 1;
        sw_carry_limbs(sum.limbs, sum.stride, static_cast<int>(limbs));
        SW_NO_UNROLL
        for (uint32_t limb = 0; limb < limbs; limb++) {
            const auto word = static_cast<uint64_t>(sum.limbs[limb * SW_SCAN_EXACT_THREADS]);
            chunk.state<sw_word_scan>(args, limb) = {word, after != 0};
        }
        uint64_t counts = 0;
        SW_UNROLL
        for (uint32_t flag = 0; flag < flag_count; flag++) {
            counts |= uint64_t{sum.flags >> flag & 1} << 16 * flag;
        }
        chunk.state<sw_word_scan>(args, limbs) = {counts, after != 0};
    });
}

SW_DEVICE void resume(const sw_scan_args &args, const sw_chunk &chunk, sw_running_exact *sum) {
    SW_NO_UNROLL
    for (uint32_t limb = 0; limb + 1 < args.words; limb++) {
        sum->limbs[limb * SW_SCAN_EXACT_THREADS] =
            static_cast<int64_t>(chunk.state<sw_word_scan>(args, limb).total);
    }
    const uint64_t counts = chunk.state<sw_word_scan>(args, args.words - 1).total;
    SW_UNROLL
    for (uint32_t flag = 0; flag < flag_count; flag++) {
        sum->flags |= (counts >> 16 * flag & UINT16_MAX) != 0 ? 1U << flag : 0;
    }
}

SW_KERNEL(SW_SCAN_EXACT_THREADS) scan_exactly(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    if (!sw_is_due(given)) {
        return;
    }
    sw_each_chunk<SW_SCAN_EXACT_THREADS, 1>(given, [&](const sw_chunk &chunk) {
        sw_running_exact sum = own_sum();
        if (chunk.number > 0) {
            resume(sw_in_place(given), chunk, &sum);
        }
        uint32_t restarts = 0;
        SW_NO_UNROLL
        for (uint64_t place = chunk.begin; place < chunk.end; place++, restarts >>= 1) {
            const sw_scan_args &args = sw_in_place(given);
            restarts = place % SW_SCAN_ITEMS == 0 ? chunk.restarts_at(args, place) : restarts;
            if (place == 0 || (restarts & 1)) {
                sw_clear_exact(&args.scanner, &sum);
            }
            const uint64_t element = element_at(args, chunk, place);
            if (!args.scanner.is_exclusive) {
                sw_add_exact(&args.scanner, &sum, element);
            }
            const uint64_t bits = sw_round_exact(&sw_in_place(given).scanner, &sum);
            const sw_scan_args &now = sw_in_place(given);
            sw_store_bits(chunk.result_at(now, place), now.scanner.recipe.result_width, bits);
            if (now.scanner.is_exclusive) {
                sw_add_exact(&now.scanner, &sum, element);
            }
        }
    });
}

} // namespace

SW_EARLY_LAUNCHER(sw_launch_total_exactly, total_exactly, sw_scan_args)
SW_EARLY_LAUNCHER(sw_launch_scan_exactly, scan_exactly, sw_scan_args)
