/* These report faults to the call's fault record. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/block/wave.cuh"

SW_DEVICE void sw_report(sw_fault_sink sink, sw_fault_kind kind, uint64_t count, uint64_t lowest) {
    const sw_atomic64 holder = atomicCAS(sw_atomic(&sink.record->ticket), 0, sink.ticket);
    if (holder == 0) {
        sink.record->kind = kind;
    }
    /* Bad offsets hide bad indices, and both hide overflows. An earlier kernel reports the former.
     */
    const uint64_t held = sink.record->kind;
    const bool outranked = held == SW_FAULT_OFFSET
                               ? kind != held
                               : held == SW_FAULT_INDEX && kind == SW_FAULT_OVERFLOW;
    if (holder == 0 || (holder == sink.ticket && !outranked)) {
        atomicAdd(sw_atomic(&sink.record->count), count);
        atomicMin(sw_atomic(&sink.record->position), lowest);
    }
}

/* Each thread counts its own faults. */
struct sw_fault_tally {
    uint64_t count = 0;
    uint64_t lowest = UINT64_MAX;

    SW_DEVICE void note(uint64_t position) {
        count++;
        lowest = sw_min(lowest, position);
    }

    /* The whole wave must call it. Each note stands for `copies` faults, and positions are `step`
     * apart. */
    SW_DEVICE void report(sw_fault_sink sink, sw_fault_kind kind, uint64_t copies = 1,
                          uint64_t step = 1) const {
        if (sw_wave_any(count != 0)) {
            const uint64_t wave_count = sw_wave_reduce(count);
            const uint64_t wave_lowest = sw_wave_reduce(
                lowest, [](uint64_t one, uint64_t other) { return sw_min(one, other); });
            if (sw_leads_wave()) {
                sw_report(sink, kind, wave_count * copies, wave_lowest * step);
            }
        }
    }
};
