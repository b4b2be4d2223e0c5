/* Vector instructions on integers and bits, and those that move values between lanes. */
#include <algorithm>

#include "tests/backends/amd/machine/arithmetic.h"
#include "tests/backends/amd/machine/lanewise.h"

namespace amd {
namespace {

u32 product_24(u32 a, u32 b) {
    return (a & 0xffffff) * (b & 0xffffff);
}

u32 signed_product_24(i32 a, i32 b) {
    return static_cast<u32>(i64{signed_field(a, 0, 24)} * signed_field(b, 0, 24));
}

u64 joined(u32 high, u32 low) {
    return u64{high} << 32 | low;
}

/* Counts the mask's bits for lower lanes. The mask begins at lane `first`. */
u32 ones_below(u32 mask, u32 first, u32 lane) {
    return ones_in(u64{mask} << first & low_bits(lane));
}

/* A selector picks one of the 8 bytes, the sign of one of the 4 halves, 0, or all ones. */
u32 permuted_bytes(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (u32 first = 0; first < 32; first += 8) {
        const u32 selector = bit_field(selectors, first, 8);
        const u32 byte = selector < 8     ? bit_field(bytes, 8 * selector, 8)
                         : selector < 12  ? 0xff * bit_field(bytes, 16 * (selector - 8) + 15, 1)
                         : selector == 12 ? 0
                                          : 0xff;
        result |= byte << first;
    }
    return result;
}

/* Bit 4a + 2b + c of the table is the result for those bits of the sources. */
u32 looked_up(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (u32 entry = 0; entry < 8; entry++) {
        const u32 matching = (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
        result |= bit_field(table, entry, 1) != 0 ? matching : 0;
    }
    return result;
}

/* The table is a modifier in the text, and becomes the last source. */
void decode_truth_table(const Opcode &opcode, Statement &statement, Code &code) {
    statement.operands.push_back(statement.take("bitop3").value_or("0"));
    decode_vector(opcode, statement, code);
    if (Operand &result = code.back().operands[0]; result.type == Type::bits16) {
        result.field = LOW_HALF;
    }
}

void define_truth_tables() {
    const auto words = [](u32 a, u32 b, u32 c, u32 table) { return looked_up(a, b, c, table); };
    const auto halves = [](u16 a, u16 b, u16 c, u32 table) {
        return static_cast<u16>(looked_up(a, b, c, table));
    };
    define_variant("v_bitop3_b32", lanewise(words), decode_truth_table);
    define_variant("v_bitop3_b16", lanewise(halves), decode_truth_table);
}

void define_sums() {
    row("v_add_u32 v_add_nc_u32", [](u32 a, u32 b) { return a + b; });
    row("v_sub_u32 v_sub_nc_u32", [](u32 a, u32 b) { return a - b; });
    row("v_subrev_u32 v_subrev_nc_u32", [](u32 a, u32 b) { return b - a; });
    row("v_add_u32+clamp v_add_nc_u32+clamp", [](u32 a, u32 b) { return a + std::min(b, ~a); });
    row("v_sub_u32+clamp v_sub_nc_u32+clamp", [](u32 a, u32 b) { return a - std::min(a, b); });
    row("v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
    row("v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
    row("v_add_lshl_u32", [](u32 a, u32 b, u32 n) { return (a + b) << (n & 31); });
    row("v_lshl_add_u32", [](u32 a, u32 n, u32 c) { return (a << (n & 31)) + c; });
    row("v_lshl_add_u64", [](u64 a, u32 n, u64 c) { return (a << (n & 7)) + c; });

    row("v_add_co_u32", [](u32 a, u32 b) { return add_with_carry(a, b, false); });
    row("v_sub_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); });
    row("v_subrev_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); });
    row("v_addc_co_u32 v_add_co_ci_u32",
        [](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); });
    row("v_subb_co_u32 v_sub_co_ci_u32",
        [](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); });
    row("v_subbrev_co_u32 v_subrev_co_ci_u32",
        [](u32 a, u32 b, bool c) { return subtract_with_borrow(b, a, c); });
}

void define_products() {
    row("v_mul_lo_u32", [](u32 a, u32 b) { return a * b; });
    row("v_mul_hi_u32", [](u32 a, u32 b) { return high_product(a, b); });
    row("v_mul_hi_i32", [](i32 a, i32 b) { return signed_high_product(a, b); });
    row("v_mul_u32_u24", [](u32 a, u32 b) { return product_24(a, b); });
    row("v_mul_i32_i24", [](i32 a, i32 b) { return signed_product_24(a, b); });
    row("v_mad_u32_u24", [](u32 a, u32 b, u32 c) { return product_24(a, b) + c; });
    row("v_mad_i32_i24", [](i32 a, i32 b, u32 c) { return signed_product_24(a, b) + c; });
    row("v_mad_u64_u32 v_mad_co_u64_u32", [](u32 a, u32 b, u64 c) {
        const u64 sum = u64{a} * b + c;
        return Flagged<u64>{sum, sum < c};
    });
}

void decode_swap(const Opcode &move, Statement &statement, Code &code) {
    decode_vector(move, statement, code);
    std::swap(statement.operands[0], statement.operands[1]);
    decode_vector(move, statement, code);
    join_last_pair(code);
}

void define_choices() {
    const Opcode move = row("v_mov_b32", [](u32 a) { return a; });
    define_variant("v_pk_mov_b32", move, decode_packed_move);
    define_variant("v_swap_b32", move, decode_swap);
    row("v_mov_b64", [](u64 a) { return a; });
    row("v_cndmask_b32", [](u32 a, u32 b, bool second) { return second ? b : a; });
    row("v_min_u32", [](u32 a, u32 b) { return std::min(a, b); });
    row("v_min_i32", [](i32 a, i32 b) { return std::min(a, b); });
    row("v_max_u32", [](u32 a, u32 b) { return std::max(a, b); });
    row("v_max_i32", [](i32 a, i32 b) { return std::max(a, b); });
    row("v_min3_u32", [](u32 a, u32 b, u32 c) { return std::min(std::min(a, b), c); });
    row("v_min3_i32", [](i32 a, i32 b, i32 c) { return std::min(std::min(a, b), c); });
    row("v_maxmin_u32", [](u32 a, u32 b, u32 c) { return std::min(std::max(a, b), c); });
    row("v_max3_u32", [](u32 a, u32 b, u32 c) { return std::max(std::max(a, b), c); });
}

void define_bitwise() {
    row("v_not_b32", [](u32 a) { return ~a; });
    row("v_and_b32", [](u32 a, u32 b) { return a & b; });
    row("v_or_b32", [](u32 a, u32 b) { return a | b; });
    row("v_xor_b32", [](u32 a, u32 b) { return a ^ b; });
    row("v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
    row("v_xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
    row("v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
    row("v_bfi_b32", [](u32 mask, u32 b, u32 c) { return (mask & b) | (~mask & c); });

    row("v_lshlrev_b32", [](u32 n, u32 a) { return a << (n & 31); });
    row("v_lshrrev_b32", [](u32 n, u32 a) { return a >> (n & 31); });
    row("v_ashrrev_i32", [](u32 n, i32 a) { return a >> (n & 31); });
    row("v_lshlrev_b64", [](u32 n, u64 a) { return a << (n & 63); });
    row("v_lshrrev_b64", [](u32 n, u64 a) { return a >> (n & 63); });
    row("v_ashrrev_i64", [](u32 n, i64 a) { return a >> (n & 63); });
    row("v_lshl_or_b32", [](u32 a, u32 n, u32 c) { return a << (n & 31) | c; });
    row("v_alignbit_b32", [](u32 a, u32 b, u32 n) { return bit_field(joined(a, b), n & 31, 32); });

    row("v_perm_b32", [](u32 a, u32 b, u32 c) { return permuted_bytes(joined(a, b), c); });
    row("v_bfe_u32", [](u32 a, u32 first, u32 n) { return bit_field(a, first & 31, n & 31); });
    row("v_bfe_i32", [](i32 a, u32 first, u32 n) { return signed_field(a, first & 31, n & 31); });
    row("v_bfm_b32", [](u32 count, u32 first) { return bit_mask(count, first); });
    row("v_bfrev_b32", [](u32 a) { return reversed(a); });
    row("v_bcnt_u32_b32", [](u32 a, u32 addend) { return ones_in(a) + addend; });
    row("v_ffbh_u32 v_clz_i32_u32", [](u32 a) { return leading_zeros(a); });
    row("v_ffbl_b32 v_ctz_i32_b32", [](u32 a) { return trailing_zeros(a); });
}

void define_halves() {
    row("v_mov_b16", [](u16 a) { return a; });
    row("v_cndmask_b16", [](u16 a, u16 b, bool second) { return second ? b : a; });
    row("v_add_u16 v_add_nc_u16", [](u16 a, u16 b) { return static_cast<u16>(a + b); });
    row("v_sub_u16 v_sub_nc_u16", [](u16 a, u16 b) { return static_cast<u16>(a - b); });
    row("v_and_b16", [](u16 a, u16 b) { return static_cast<u16>(a & b); });
    row("v_or_b16", [](u16 a, u16 b) { return static_cast<u16>(a | b); });
    row("v_xor_b16", [](u16 a, u16 b) { return static_cast<u16>(a ^ b); });
    row("v_lshlrev_b16", [](u16 n, u16 a) { return static_cast<u16>(a << (n & 15)); });
    row("v_lshrrev_b16", [](u16 n, u16 a) { return static_cast<u16>(a >> (n & 15)); });
}

/* These three act whatever EXEC holds. */
void read_first_lane(Wave &wave, const Instruction &instruction) {
    const u32 lane = wave.exec() == 0 ? 0 : trailing_zeros(wave.exec());
    wave.write_scalar(instruction.operands[0], wave.read_vector(instruction, 1)[lane]);
}

void read_lane(Wave &wave, const Instruction &instruction) {
    const u64 lane = wave.read_scalar(instruction.operands[2]) % wave.lanes;
    wave.write_scalar(instruction.operands[0], wave.read_vector(instruction, 1)[lane]);
}

void write_lane(Wave &wave, const Instruction &instruction) {
    const u64 lane = wave.read_scalar(instruction.operands[2]) % wave.lanes;
    const u64 value = wave.read_scalar(instruction.operands[1]);
    wave.row(instruction.operands[0].value)[lane] = static_cast<u32>(value);
}

/* M0 is added to the number of the source's register. */
void move_from_indexed(Wave &wave, const Instruction &instruction) {
    const u64 vgpr = instruction.operands[1].value + wave.sgprs[M0];
    if (vgpr >= NAMED_VGPRS) {
        fail("M0 indexes past the last vector register");
    }
    u32 *const result = wave.row(instruction.operands[0].value);
    wave.each_active_lane([&](u32 lane) { result[lane] = wave.row(vgpr)[lane]; });
}

void define_across_lanes() {
    row("v_mbcnt_lo_u32_b32", "012l", [](u32 a, u32 b, u32 l) { return ones_below(a, 0, l) + b; });
    row("v_mbcnt_hi_u32_b32", "012l", [](u32 a, u32 b, u32 l) { return ones_below(a, 32, l) + b; });
    constexpr std::array<Type, 5> WORDS{Type::bits32, Type::bits32, Type::bits32};
    define("v_readfirstlane_b32", {decode_scalar, read_first_lane, {}, WORDS, 1, 1});
    define("v_readlane_b32", {decode_scalar, read_lane, {}, WORDS, 1, 2});
    define("v_writelane_b32", {decode_scalar, write_lane, {}, WORDS, 1, 2});
    define("v_movrels_b32", {decode_scalar, move_from_indexed, {}, WORDS, 1, 1});
}

} // namespace

void define_vector_integer() {
    define_sums();
    define_products();
    define_choices();
    define_bitwise();
    define_truth_tables();
    define_halves();
    define_across_lanes();
}

} // namespace amd
