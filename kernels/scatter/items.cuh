/* These lead from items to slots. A kernel that is short of registers is made twice, and its copy
 * for items without batches passes false for `Batches`. */
#pragma once

#include "kernels/block/fault_tally.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/scatter/items.h"

SW_DEVICE bool sw_is_shut(sw_gate gate) {
    return gate.mask != 0 && (*gate.findings & gate.mask) != gate.wanted;
}

/* Unless it counts from the end, the bits of a negative index lie beyond its type's reach, and so
 * beyond items.places. */
template <bool Batches, class Bits>
SW_DEVICE Bits sw_place_named_by(const sw_items &items, Bits index_bits) {
    const bool is_from_end = Batches && (index_bits & static_cast<Bits>(items.from_end_bit)) != 0;
    return index_bits - static_cast<Bits>(is_from_end ? items.from_end_base : items.base);
}

/* In this and the next two, a bad index gives items.slots or more. */
SW_DEVICE uint64_t sw_slot_in_batch(const sw_items &items, uint64_t item, uint64_t place) {
    const sw_batches &batches = items.batches;
    const auto start = static_cast<uint64_t>(sw_offsets_from(&batches.layout, 0, item).first);
    return place < items.places ? batches.first_slot + start + place * batches.place_step
                                : UINT64_MAX;
}

template <bool Batches = true>
SW_DEVICE uint64_t sw_slot_at(const sw_items &items, uint64_t item, int64_t index_offset) {
    const uint64_t place = sw_place_named_by<Batches>(
        items, sw_load_bits(items.index + index_offset, items.index_width));
    return Batches && sw_has_batches(&items) ? sw_slot_in_batch(sw_in_place(items), item, place)
                                             : place;
}

template <bool Batches = true>
SW_DEVICE uint64_t sw_slot_of_item(const sw_items &items, uint64_t item) {
    return sw_slot_at<Batches>(items, item, sw_offsets_at(&items.layout, item).first);
}

SW_DEVICE char *sw_table_row(const sw_items &items, uint64_t slot) {
    return items.table + static_cast<int64_t>(slot) * items.slot_stride;
}

/* This counts how many of `first`, `first + step` and so on lie below `end`, up to `most`. */
SW_DEVICE uint32_t sw_count_below(uint64_t first, uint32_t step, uint64_t end, uint32_t most) {
    return first < end ? (static_cast<uint32_t>(sw_min(end - first, most * step)) + step - 1) / step
                       : 0;
}

/* This calls visit(i, bits, exists) for `Count` elements of an axis, `first` and every `step` after
 * it, of which only `count` exist. Spelling out the usual case gives its loads constant offsets. */
template <int Width, uint32_t Count, class Visitor>
SW_DEVICE void sw_load_along(const char *axis, int64_t stride, uint64_t first, uint32_t step,
                             uint32_t count, Visitor visit) {
    const auto visit_all = [&](const sw_fragment<Width, Count> &loaded, uint32_t existing) {
        SW_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            visit(i, loaded.bits[i], i < existing);
        }
    };
    if (count == Count && stride == Width) {
        visit_all(sw_load_spaced<Width, Count>(axis + first * Width, step * Width, Count, 0),
                  Count);
    } else {
        visit_all(sw_load_spaced<Width, Count>(
                      axis + (count > 0 ? static_cast<int64_t>(first) * stride : 0),
                      count > 1 ? step * stride : 0, count, 0),
                  count);
    }
}

/* These are the slots of a thread's items, `first` and every `step` after it, with their loads in
 * flight together. A bad index, and an item from `end` on, gives `none`, which must be neither a
 * slot nor a place. */
template <class Slot, uint32_t Count, bool Batches = true>
struct sw_slots {
    static constexpr Slot none = ~Slot{0};
    Slot of[Count] = {};
    uint32_t count;

    SW_DEVICE sw_slots(const sw_items &items, uint64_t first, uint32_t step, uint64_t end)
        : count(sw_count_below(first, step, end, Count)) {
        if (items.layout.ndim == 1 && items.index_width == 4) {
            load<4>(items, first, step);
        } else if (items.layout.ndim == 1 && items.index_width == 8) {
            load<8>(items, first, step);
        } else {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < Count; i++) {
                sw_shift_out(of, i < count ? place_of(items, first + i * step) : none);
            }
        }
        SW_NO_UNROLL
        for (uint32_t i = 0; Batches && sw_has_batches(&items) && i < Count; i++) {
            sw_shift_out(of, of[0] == none ? none
                                           : static_cast<Slot>(
                                                 sw_slot_in_batch(items, first + i * step, of[0])));
        }
    }

    SW_DEVICE void note_faults(uint64_t first, uint32_t step, sw_fault_tally &faults) const {
        uint32_t bad = 0;
        SW_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            bad |= of[i] == none ? 1U << i : 0;
        }
        SW_NO_UNROLL
        for (uint32_t i = 0; bad != 0 && i < count; i++, bad >>= 1) {
            if (bad & 1) {
                faults.note(first + i * step);
            }
        }
    }

  private:
    SW_DEVICE static Slot place_of(const sw_items &items, uint64_t item) {
        const char *index = items.index + sw_offsets_at(&items.layout, item).first;
        const uint64_t place =
            sw_place_named_by<Batches>(items, sw_load_bits(index, items.index_width));
        return place < items.places ? static_cast<Slot>(place) : none;
    }

    template <int Width>
    SW_DEVICE void load(const sw_items &items, uint64_t first, uint32_t step) {
        using narrowest = std::conditional_t<Width == 4, Slot, uint64_t>;
        sw_load_along<Width, Count>(items.index, items.layout.strides[0][0], first, step, count,
                                    [&](uint32_t i, narrowest bits, bool exists) {
                                        const narrowest place =
                                            sw_place_named_by<Batches>(items, bits);
                                        of[i] =
                                            exists && place < static_cast<narrowest>(items.places)
                                                ? static_cast<Slot>(place)
                                                : none;
                                    });
    }
};

/* This calls launch(std::bool_constant<whether the items have batches>). */
template <class Launcher>
sw_gpu_error sw_for_batches(const sw_items &items, Launcher launch) {
    return sw_has_batches(&items) ? launch(std::true_type{}) : launch(std::false_type{});
}

/* The whole wave must call it. */
SW_DEVICE void sw_report_indices(const sw_items &items, const sw_fault_tally &faults) {
    if (items.faults.record) {
        faults.report(items.faults, SW_FAULT_INDEX, items.fault_copies, items.fault_step);
    }
}
