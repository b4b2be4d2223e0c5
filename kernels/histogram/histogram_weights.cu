/* A weight is added to its slot's sum in the planes. A slot outside the bins counts its samples in
 * the first plane. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/exact/planes.cuh"
#include "kernels/histogram/points.cuh"

namespace {

template <class Placed, class Kind>
SW_DEVICE void add_points(const sw_weights_args &given, const sw_plane_writer &writer,
                          uint64_t first, uint32_t count) {
    Placed placed(sw_in_place(given).placing, first, count);
    typename Kind::bits_t weights[Placed::batch];
    placed.load(weights, given.placing, sw_in_place(given).weights, given.planes.type);
    placed.place(sw_in_place(given).placing);
    const sw_weights_args &args = sw_in_place(given);
    const sw_tallies &tallies = args.placing.tallies;
    SW_NO_UNROLL
    for (; count > 0; count--) {
        const auto bits = sw_shift_out(weights);
        const sw_row_and_slot place = placed.next();
        const uint64_t sum = place.row * sw_slots_of(&tallies) + place.slot - args.first_slot;
        if (sum >= args.planes.sums) {
            continue;
        }
        const sw_term term = Kind::term_of(args.planes.type, bits);
        if (place.slot >= tallies.bins) {
            writer.add_to_word(args.planes, static_cast<uint32_t>(sum), 1);
        } else if (!(args.skips_nan && sw_is_nan_term(term))) {
            writer.add<Kind>(args.planes, static_cast<uint32_t>(sum), term);
        }
    }
}

template <class Placed, class Kind>
SW_KERNEL(SW_PLANES_THREADS) add_weights(const sw_weights_args given) {
    const sw_weights_args &args = SW_ARGUMENT(given);
    sw_plane_writer writer(args.planes);
    writer.wait_for(args.planes);
    if (sw_has_bad_edges(args.placing.tallies)) {
        return;
    }
    writer.run(args.planes, false, args.turns, [&](uint64_t turn) {
        sw_each_batch<SW_PLANES_THREADS, Placed::batch>(
            turn * args.turn, sw_min((turn + 1) * args.turn, args.placing.points.end),
            [&](uint64_t first, uint32_t count) {
                add_points<Placed, Kind>(args, writer, first, count);
            });
    });
}

SW_DEVICE void add_to_cell(const sw_weights_args &given, const sw_planes_in_use &used,
                           const sw_plane_reader &sum, int64_t *cell) {
    SW_NO_UNROLL
    for (uint32_t plane = 0; plane < used.count; plane++) {
        const sw_weights_args &args = sw_in_place(given);
        const sw_window window = {sw_unit_of(args.planes) + used.lowest_bit_of(args.planes, plane),
                                  1};
        const sw_partial_sum partial = {sum.word(args.planes, plane), 1, window, sum.flags, 0, 1};
        if (plane == 0 || *partial.limbs != 0) {
            sw_add_to_sum_cell(cell, &partial, &args.cells);
        }
    }
}

/* This returns whether it overflows. */
SW_DEVICE bool store_bin(const sw_weights_args &args, const sw_plane_reader &sum, char *bin) {
    const uint32_t width = args.recipe.result_width;
    const sw_term old =
        args.accumulates ? sw_term_of(&args.old_terms, sw_load_bits(bin, width)) : sw_term{0, 0, 0};
    const sw_total total = sum.total_with(args.planes, old);
    sw_recipe recipe = sw_in_place(args).recipe;
    recipe.rounds = SW_ROUNDS_SUM; /* A constant leaves no code for the others. */
    bool overflows = false;
    sw_store_bits(bin, width, sw_result_of(total, &recipe, &overflows));
    return overflows;
}

SW_KERNEL(SW_STRIDED_THREADS) finish_weights(const sw_weights_args argument) {
    const sw_weights_args &given = SW_ARGUMENT(argument);
    const sw_planes_in_use used(given.planes);
    if (sw_has_bad_edges(sw_in_place(given).placing.tallies)) {
        return;
    }
    sw_fault_tally overflows;
    sw_each_position(0, given.planes.sums, [&](uint64_t number) {
        const sw_weights_args &args = sw_in_place(given);
        const sw_tallies &tallies = args.placing.tallies;
        const sw_plane_reader sum(args.planes, used, static_cast<uint32_t>(number));
        const sw_row_and_slot place = sw_split_slot(tallies, args.first_slot + number);
        char *tally = sw_tally_at(tallies, place.row, place.slot);
        if (!tally || (sum.is_empty && args.accumulates)) {
            return;
        }
        if (place.slot >= tallies.bins) {
            const uint64_t old = args.accumulates ? sw_load_bits(tally, sizeof old) : 0;
            sw_store_bits(tally, sizeof old,
                          old + static_cast<uint64_t>(*sum.word(args.planes, 0)));
        } else if (args.cells.words > 0) {
            add_to_cell(given, used, sum, reinterpret_cast<int64_t *>(tally));
        } else if (store_bin(sw_in_place(given), sum, tally)) {
            overflows.note(place.row * tallies.bins + place.slot);
        }
    });
    overflows.report(sw_in_place(given).faults, SW_FAULT_OVERFLOW);
}

} // namespace

SW_LAUNCHER sw_launch_add_weights(const sw_launch *launch, const sw_weights_args *args) {
    return sw_for_kind(args->planes.type, [&](auto kind) {
        using kind_t = decltype(kind);
        return sw_start_early(
            args->placing.points.is_line
                ? add_weights<sw_placed_on_line<SW_PLANES_THREADS, SW_PLANES_BATCH, false>, kind_t>
                : add_weights<sw_placed<SW_PLANES_THREADS>, kind_t>,
            launch, args);
    });
}

SW_EARLY_LAUNCHER(sw_launch_finish_weights, finish_weights, sw_weights_args)
