#include "kernels/block/privatized.h"

#include "vendor.h"

enum {
    MOST_REPLICA_BITS = 5,
    /* It counts points. Keys are dropped after a turn, so they follow the data. */
    TURN_FOR_EACH_KEY = 8
};

sw_launch sw_plan_privatization(const sw_call *call, sw_privatization *privatized, uint64_t count,
                                uint64_t slots, uint64_t entry_bytes) {
    sw_launch launch = sw_plan_launch(call, count, 0, SW_POINTS_THREADS, SW_POINTS_BLOCKS_PER_UNIT);
    const uint64_t share =
        sw_divide_up(sw_divide_up(count, launch.blocks), SW_POINTS_THREADS) * SW_POINTS_THREADS;
    uint64_t turn = sw_min(share, SW_MOST_PER_BLOCK);

    /* An entry has to be cleared and flushed, so there are not many more of them than points. */
    const uint64_t affordable = sw_min(SW_POINTS_PRIVATE_BYTES / entry_bytes, turn);
    if (slots <= sw_min(sw_limits_of(call->device)->shared_bytes / entry_bytes, 4 * turn)) {
        const uint32_t replica_bits =
            (uint32_t)sw_min(sw_floor_log2(affordable / slots), MOST_REPLICA_BITS);
        *privatized = (sw_privatization){.entries = (uint32_t)slots << replica_bits,
                                         .replica_bits = replica_bits};
    } else {
        entry_bytes += sizeof(uint64_t);
        *privatized = (sw_privatization){
            .entries = (uint32_t)sw_min(SW_POINTS_PRIVATE_BYTES / entry_bytes, turn),
            .has_keys = true};
        turn = sw_min(turn, TURN_FOR_EACH_KEY * SW_POINTS_THREADS *
                                sw_divide_up(privatized->entries, SW_POINTS_THREADS));
    }
    privatized->turn = (uint32_t)turn;
    launch.blocks = (uint32_t)sw_min(launch.blocks, sw_divide_up(count, turn));
    launch.shared_bytes = privatized->entries * (uint32_t)entry_bytes;
    return launch;
}
