/* Reducing the runs of equal slots in sorted items. See sw_sorted_args.
 *
 * A wave's lanes form teams, each of which takes one item in a step, and the teams take
 * neighbouring items. While a run lasts, each lane only adds to a total of its own. In a step where
 * runs end, the teams merge their totals, and the team at the end of each run combines it with the
 * table. */
#include "items.cuh"
#include "sum_terms.cuh"
#include "totals.cuh"

namespace {

SW_DEVICE uint32_t count_of(const sw_sorted_args &args) {
    return static_cast<uint32_t>(args.items.end - args.items.begin);
}

/* ---- Cuts ----------------------------------------------------------------------------------- */

/* The first of [low, high) for which `holds`, or `high`. It holds for all that follow that one. */
template <class Test>
SW_DEVICE uint32_t first_where(uint32_t low, uint32_t high, Test holds) {
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (holds(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* A cut moves on to the end of its run, unless the run fills the whole range and more may follow.
 * So the first cuts of two runs are never neighbours. */
SW_DEVICE sw_cut cut_before(const sw_sorted_args &args, uint32_t range) {
    const uint32_t *keys = args.sorted.keys;
    const uint32_t position = range * args.range;
    if (range == 0 || keys[position] != keys[position - 1] || keys[position] >= args.items.slots) {
        return {position, 0};
    }
    const uint32_t key = keys[position];
    const uint32_t end = sw_lesser(position + args.range, count_of(args));
    if (end == count_of(args) || keys[end - 1] != key) {
        return {first_where(position, end, [&](uint32_t at) { return keys[at] != key; }), 0};
    }
    return {position, first_where(1, range, [&](uint32_t earlier) {
                return keys[earlier * args.range - 1] == key;
            })};
}

SW_KERNEL(SW_STRIDED_THREADS) find_cuts(const sw_sorted_args args) {
    if (!sw_is_shut(args.items.gate)) {
        sw_each_position(0, args.ranges, [&](uint64_t range) {
            args.cuts[range] = cut_before(args, static_cast<uint32_t>(range));
        });
    }
}

/* ---- The sums of runs that are cut ---------------------------------------------------------- */

SW_DEVICE uint32_t elements_in_word(const sw_sorted_args &args) {
    return args.items.word_bytes / args.combiner.type.width;
}

/* `column` counts the elements that this launch takes of a row, of which there are `columns`. */
SW_DEVICE sw_sum_cell sum_at(const sw_sorted_args &args, uint32_t first_cut, uint32_t column,
                             uint32_t columns) {
    return {args.sums + (first_cut / 2 * columns + column), args.sum_count};
}

/* Calls visit(args, sum, first cut, column) for the sums that are in use. */
template <class Visitor>
SW_DEVICE void each_cut_run(const sw_sorted_args &given, Visitor visit) {
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint32_t columns = given.words * elements_in_word(given);
    sw_each_position(0, given.sum_count, [&](uint64_t number) {
        const sw_sorted_args &args = sw_in_place(given);
        const uint32_t even = static_cast<uint32_t>(number) / columns * 2;
        const uint32_t column = static_cast<uint32_t>(number) % columns;
        const uint32_t cut = even > 0 && args.cuts[even].first_cut == even ? even : even + 1;
        if (cut < args.ranges && args.cuts[cut].first_cut == cut) {
            visit(args, sum_at(args, cut, column, columns), cut, column);
        }
    });
}

SW_KERNEL(SW_STRIDED_THREADS) clear_cut_runs(const sw_sorted_args given) {
    each_cut_run(given, [](const sw_sorted_args &args, sw_sum_cell sum, uint32_t, uint32_t) {
        sum.clear(args.combiner.recipe.window);
    });
}

SW_KERNEL(SW_STRIDED_THREADS) finish_cut_runs(const sw_sorted_args given) {
    each_cut_run(given, [](const sw_sorted_args &args, sw_sum_cell sum, uint32_t cut,
                           uint32_t column) {
        const uint32_t in_word = elements_in_word(args);
        const sw_offsets word = sw_offsets_at(&args.items.row, args.first_word + column / in_word);
        char *row = sw_table_row(args.items, args.sorted.keys[cut * args.range]);
        sw_combine_with_sum(sw_in_place(args).combiner, sum,
                            row + word.first + column % in_word * args.combiner.type.width);
    });
}

/* ---- Reducing a range ----------------------------------------------------------------------- */

/* Sorted items [begin, end) have one slot. If that is not all of them, `first_cut` is not 0. */
struct run {
    uint32_t begin;
    uint32_t end;
    uint32_t key;
    uint32_t first_cut;
};

/* `offset` is that of the word in a row of the values. */
SW_DEVICE const char *word_of(const sw_sorted_args &args, uint32_t position, int64_t offset) {
    const sw_items &items = args.items;
    if (args.payloads_are_values) {
        return args.sorted.payloads + uint64_t{position} * sw_greater(items.word_bytes, 4U);
    }
    const uint32_t number = reinterpret_cast<const uint32_t *>(args.sorted.payloads)[position];
    return items.values + sw_offsets_at(&items.layout, items.begin + number).second + offset;
}

/* One wave's work on a range. Each lane has a word of the row, with `Elements` in it. */
template <class Total, int Elements>
class range_reducer {
  public:
    SW_DEVICE range_reducer(const sw_sorted_args &args, uint32_t range, uint32_t first_word)
        : start(args.cuts[range]),
          stop(range + 1 < args.ranges ? args.cuts[range + 1] : sw_cut{count_of(args), 0}),
          lane_bits(args.lane_bits), word(first_word + lane() % (1U << lane_bits)),
          offsets(
              sw_offsets_at(&args.items.row, args.first_word + sw_lesser(word, args.words - 1))),
          open_since(start.position) {}

    SW_DEVICE void reduce(const sw_sorted_args &given) {
        SW_NO_UNROLL
        for (uint32_t first = start.position; first < stop.position;) {
            step batch[SW_SORTED_BATCH];
            bool any_ends = false;
            load(sw_in_place(given), first, batch);
            SW_UNROLL
            for (const step &each : batch) {
                any_ends |= each.ending != no_key;
            }
            if (!sw_wave_any(any_ends)) {
                SW_UNROLL
                for (const step &each : batch) {
                    add(given.combiner, each.value);
                }
                is_spread = true;
                first += SW_SORTED_BATCH * teams();
                continue;
            }
            /* A loop that stays rolled cannot index registers, so they move up instead. */
            SW_NO_UNROLL
            for (uint32_t i = 0; i < SW_SORTED_BATCH; i++, first += teams()) {
                take(sw_in_place(given), first, batch[0]);
                SW_UNROLL
                for (uint32_t next = 1; next < SW_SORTED_BATCH; next++) {
                    batch[next - 1] = batch[next];
                }
            }
        }
    }

  private:
    static constexpr uint32_t no_key = UINT32_MAX;

    /* Past the range's last run, the value is one that no result gets. */
    struct step {
        sw_vector value;
        uint32_t ending; /* the key, if this item ends its run within the range */
    };

    sw_cut start;
    sw_cut stop;
    uint32_t lane_bits;
    uint32_t word; /* among those of the launch. A lane past the last only keeps in step */
    sw_offsets offsets;
    uint32_t open_since;    /* where the run began that has not yet ended */
    bool is_spread = false; /* all the teams hold some of that run; if not, only the last */
    Total totals[static_cast<size_t>(Elements)];

    SW_DEVICE static uint32_t lane() {
        return threadIdx.x % SW_WAVE;
    }

    SW_DEVICE uint32_t teams() const {
        return SW_WAVE >> lane_bits;
    }

    SW_DEVICE uint32_t team() const {
        return lane() >> lane_bits;
    }

    SW_DEVICE static uint32_t word_bytes(const sw_combiner &combiner) {
        return Total::width > 0 ? Total::width * Elements : combiner.type.width;
    }

    SW_DEVICE static uint64_t element_of(const sw_vector &value, int i) {
        if constexpr (Elements == 1 || Total::width == 8) {
            return uint64_t{value.words[2 * i + 1]} << 32 | value.words[2 * i];
        } else {
            return value.words[i * Total::width / 4] >> (i * Total::width % 4 * 8) &
                   ~0U >> (32 - 8 * Total::width);
        }
    }

    /* The element's bits are zero before. */
    SW_DEVICE static void set_element(sw_vector &value, int i, uint64_t bits) {
        if constexpr (Elements == 1 || Total::width == 8) {
            value.words[2 * i] = static_cast<uint32_t>(bits);
            value.words[2 * i + 1] = static_cast<uint32_t>(bits >> 32);
        } else {
            value.words[i * Total::width / 4] |= static_cast<uint32_t>(bits)
                                                 << (i * Total::width % 4 * 8);
        }
    }

    SW_DEVICE void load(const sw_sorted_args &args, uint32_t first,
                        step (&batch)[SW_SORTED_BATCH]) const {
        const auto position_at = [&](uint32_t i) {
            return sw_lesser(first + i * teams() + team(), stop.position - 1);
        };
        uint32_t keys[SW_SORTED_BATCH];
        uint32_t next_keys[SW_SORTED_BATCH];
        SW_UNROLL
        for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
            keys[i] = args.sorted.keys[position_at(i)];
            next_keys[i] = args.sorted.keys[sw_lesser(position_at(i) + 1, stop.position - 1)];
        }
        const char *values[SW_SORTED_BATCH];
        SW_UNROLL
        for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
            values[i] = word_of(args, position_at(i), offsets.second);
        }
        SW_UNROLL
        for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
            batch[i].value = sw_load_word(values[i], word_bytes(args.combiner));
        }
        SW_UNROLL
        for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
            const bool ends =
                keys[i] != next_keys[i] || first + i * teams() + team() + 1 == stop.position;
            batch[i].ending = ends ? keys[i] : no_key;
            if (batch[i].ending != no_key) {
                sw_prefetch(sw_table_row(args.items, keys[i]) + offsets.first);
            }
        }
    }

    SW_DEVICE void add(const sw_combiner &combiner, const sw_vector &value) {
        SW_UNROLL
        for (int i = 0; i < Elements; i++) {
            totals[i].add(combiner, element_of(value, i));
        }
    }

    SW_DEVICE void clear_if(bool condition) {
        SW_UNROLL
        for (Total &total : totals) {
            total = condition ? Total{} : total;
        }
    }

    SW_DEVICE void merge_from(const sw_combiner &combiner, uint32_t other_lane, bool condition) {
        SW_UNROLL
        for (Total &total : totals) {
            const Total other = total.fetched(
                [&](uint32_t part) { return sw_wave_read(part, other_lane % SW_WAVE); });
            if (condition) {
                total.merge(combiner, other);
            }
        }
    }

    /* Leaves all of the open run's total with the first team. */
    SW_DEVICE void collect_open_run(const sw_combiner &combiner) {
        if (is_spread) {
            SW_NO_UNROLL
            for (uint32_t distance = SW_WAVE / 2; distance >> lane_bits != 0; distance /= 2) {
                merge_from(combiner, lane() + distance, lane() < distance);
            }
        } else {
            clear_if(team() + 1 < teams());
            merge_from(combiner, lane() - (1U << lane_bits), team() == 0);
        }
        clear_if(team() > 0);
    }

    SW_DEVICE void take(const sw_sorted_args &args, uint32_t first, const step &mine) {
        const sw_lanes ending = sw_wave_ballot(mine.ending != no_key);
        if (ending == 0) {
            add(args.combiner, mine.value);
            is_spread = true;
            return;
        }
        char *in_table = nullptr;
        sw_vector old = {};
        if (mine.ending != no_key && word < args.words) {
            in_table = sw_table_row(args.items, mine.ending) + offsets.first;
            old = sw_load_word(in_table, word_bytes(args.combiner));
        }
        if (teams() > 1) {
            collect_open_run(args.combiner);
        }
        add(args.combiner, mine.value);

        const uint32_t first_team =
            teams_through(ending & ((sw_lanes{1} << (team() << lane_bits)) - 1));
        SW_NO_UNROLL
        for (uint32_t distance = 1; sw_wave_any(team() - first_team >= distance); distance *= 2) {
            merge_from(args.combiner, lane() - (distance << lane_bits),
                       team() - first_team >= distance);
        }
        run ended = {first_team > 0 ? first + first_team : open_since, first + team() + 1,
                     mine.ending, 0};
        ended.first_cut = (ended.begin == start.position ? start.first_cut : 0) |
                          (ended.end == stop.position ? stop.first_cut : 0);
        const uint32_t doubtful = in_table ? finish(sw_in_place(args), ended, old, in_table) : 0;
        if constexpr (Total::width > 0) {
            finish_exactly(args, ended, doubtful);
        }
        clear_if(mine.ending != no_key || team() + 1 < teams());
        open_since = first + teams_through(ending);
        is_spread = false;
    }

    /* The number of teams up to the last one that has a lane among these. */
    SW_DEVICE uint32_t teams_through(sw_lanes lanes) const {
        return static_cast<uint32_t>(64 - __clzll(static_cast<long long>(lanes))) >> lane_bits;
    }

    SW_DEVICE sw_sum_cell sum_of(const sw_sorted_args &args, uint32_t first_cut,
                                 uint32_t element) const {
        return sum_at(args, first_cut, word * Elements + element, args.words * Elements);
    }

    /* Returns a bit for each element that it has left as it was. */
    SW_DEVICE uint32_t finish(const sw_sorted_args &args, const run &ended, const sw_vector &old,
                              char *in_table) {
        uint32_t doubtful = 0;
        if (ended.first_cut != 0) {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < Elements; i++) {
                doubtful |=
                    totals[0].give(args.combiner, sum_of(args, ended.first_cut, i)) ? 0 : 1U << i;
                SW_UNROLL
                for (int next = 1; next < Elements; next++) {
                    totals[next - 1] = totals[next];
                }
            }
            return doubtful;
        }
        add(args.combiner, old);
        sw_vector result = {};
        SW_UNROLL
        for (int i = 0; i < Elements; i++) {
            uint64_t bits = 0;
            const bool is_certain = totals[i].settle(args.combiner, &bits);
            set_element(result, i, is_certain ? bits : element_of(old, i));
            doubtful |= is_certain ? 0 : 1U << i;
        }
        sw_store_word(in_table, word_bytes(args.combiner), result);
        return doubtful;
    }

    /* The whole wave adds each doubtful element's run again, in a sum in shared memory. */
    SW_DEVICE void finish_exactly(const sw_sorted_args &given, const run &ended,
                                  uint32_t doubtful) const {
        SW_NO_UNROLL
        for (sw_lanes asking = 0; (asking = sw_wave_ballot(doubtful != 0)) != 0;) {
            const sw_sorted_args &args = sw_in_place(given);
            const sw_window window = args.combiner.recipe.window;
            const sw_sum_cell sum = {
                sw_shared<int64_t>() + threadIdx.x / SW_WAVE * sw_sum_words(window), 1};
            const uint32_t owner = sw_first_lane(asking);
            const uint32_t element = sw_first_lane(sw_wave_read(doubtful, owner));
            const uint32_t end = sw_wave_read(ended.end, owner);
            const auto offset =
                static_cast<int64_t>(sw_wave_read64(static_cast<uint64_t>(offsets.second), owner));
            SW_NO_UNROLL
            for (uint32_t limb = lane(); limb < sw_sum_words(window); limb += SW_WAVE) {
                sum.words[limb] = 0;
            }
            sw_wave_sync();
            SW_NO_UNROLL
            for (uint32_t position = sw_wave_read(ended.begin, owner) + lane(); position < end;
                 position += SW_WAVE) {
                const char *value = word_of(args, position, offset) + element * Total::width;
                sum.add_in_shared(
                    sw_addend_of(args.combiner.elements, sw_load_bits(value, Total::width)));
            }
            sw_wave_sync();
            if (lane() == owner) {
                const sw_sorted_args &now = sw_in_place(given);
                doubtful &= doubtful - 1;
                if (ended.first_cut != 0) {
                    sum.move_to(sum_of(now, ended.first_cut, element), window);
                } else {
                    sw_combine_with_sum(now.combiner, sum,
                                        sw_table_row(now.items, ended.key) + offsets.first +
                                            element * Total::width);
                }
            }
            sw_wave_sync();
        }
    }
};

template <class Total, int Elements>
SW_KERNEL(SW_SORTED_THREADS) reduce_runs(const sw_sorted_args given) {
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint32_t stretches = (given.words + (1U << given.lane_bits) - 1) >> given.lane_bits;
    /* There are no more jobs than twice the sums. */
    const uint32_t jobs = given.ranges * stretches;
    sw_each_tile(threadIdx.x / SW_WAVE, jobs, SW_SORTED_THREADS / SW_WAVE, [&](uint64_t number) {
        const sw_sorted_args &args = sw_in_place(given);
        const auto job = static_cast<uint32_t>(number);
        range_reducer<Total, Elements>(args, job / stretches, job % stretches << args.lane_bits)
            .reduce(args);
    });
}

template <class Total>
sw_gpu_error start_adding(const sw_launch *launch, const sw_sorted_args *args) {
    return args->items.word_bytes == SW_VECTOR_BYTES
               ? sw_start(reduce_runs<Total, SW_VECTOR_BYTES / Total::width>, launch, args)
               : sw_start(reduce_runs<Total, 1>, launch, args);
}

} // namespace

sw_gpu_error sw_launch_find_cuts(const sw_launch *launch, const sw_sorted_args *args) {
    return sw_start(find_cuts, launch, args);
}

sw_gpu_error sw_launch_clear_cut_runs(const sw_launch *launch, const sw_sorted_args *args) {
    return sw_start(clear_cut_runs, launch, args);
}

sw_gpu_error sw_launch_reduce_runs(const sw_launch *launch, const sw_sorted_args *args) {
    if (!args->combiner.adds_floats) {
        return sw_start(reduce_runs<sw_word_total, 1>, launch, args);
    }
    switch (args->combiner.type.type) {
    case SW_F16:
        return start_adding<sw_narrow_total<sw_float_terms<SW_F16, 2, 5>>>(launch, args);
    case SW_BF16:
        return start_adding<sw_narrow_total<sw_float_terms<SW_BF16, 2, 8>>>(launch, args);
    case SW_F32:
        return start_adding<sw_narrow_total<sw_float_terms<SW_F32, 4, 8>>>(launch, args);
    default:
        return start_adding<sw_wide_total>(launch, args);
    }
}

sw_gpu_error sw_launch_finish_cut_runs(const sw_launch *launch, const sw_sorted_args *args) {
    return sw_start(finish_cut_runs, launch, args);
}
