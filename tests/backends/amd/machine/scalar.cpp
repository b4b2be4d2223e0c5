/* Scalar arithmetic. A row's function takes and returns the instruction's operands. A bool among
 * its parameters reads SCC, and a bool or a flag that it returns writes SCC. */
#include <algorithm>
#include <cmath>

#include "tests/backends/amd/machine/arithmetic.h"

namespace amd {
namespace {

template <class T>
T source(const Wave &wave, const Operand &operand) {
    if constexpr (std::is_same_v<T, bool>) {
        return wave.scc;
    } else {
        return from_bits<T>(wave.read_scalar(operand));
    }
}

template <class Function, class Result, class... Sources, size_t... I>
Opcode scalar_opcode(Function given, Result (Function::*)(Sources...) const,
                     std::index_sequence<I...>) {
    static const Function function = given;
    constexpr u32 results = std::is_same_v<Result, bool> ? 0 : 1;
    const Execute execute = [](Wave &wave, const Instruction &instruction) {
        const Result result = function(source<Sources>(wave, instruction.operands[results + I])...);
        if constexpr (std::is_same_v<Result, bool>) {
            wave.scc = result;
        } else if constexpr (IS_FLAGGED<Result>) {
            wave.write_scalar(instruction.operands[0], to_bits(result.value));
            wave.scc = result.flag;
        } else {
            wave.write_scalar(instruction.operands[0], to_bits(result));
        }
    };
    constexpr u32 sources = (u32{!std::is_same_v<Sources, bool>} + ...);
    if constexpr (results == 0) {
        return {decode_scalar, execute, {}, {TYPE_OF<Sources>...}, results, sources};
    }
    return {decode_scalar, execute, {}, {TYPE_OF<Result>, TYPE_OF<Sources>...}, results, sources};
}

template <class Function>
void row(std::string_view names, std::string_view order, Function function) {
    Opcode opcode = scalar_opcode(function, &Function::operator(), PARAMETERS_OF<Function>);
    opcode.order = order;
    define(names, opcode);
}

template <class Function>
void row(std::string_view names, Function function) {
    row(names, {}, function);
}

template <class T>
Flagged<T> nonzero(T value) {
    return {value, value != 0};
}

/* The flag of signed arithmetic is its overflow. */
Flagged<i32> narrowed(i64 exact) {
    return {static_cast<i32>(exact), exact != static_cast<i32>(exact)};
}

Flagged<u32> shifted_sum(u32 a, u32 shift, u32 b) {
    const u64 exact = (u64{a} << shift) + b;
    return {static_cast<u32>(exact), exact > UINT32_MAX};
}

/* These save EXEC in their result, and then combine it with their source. */
template <class Word, class Function>
void saveexec_row(std::string_view names, Function given) {
    static const Function function = given;
    const Execute execute = [](Wave &wave, const Instruction &instruction) {
        const auto saved = load_bytes<Word>(&wave.sgprs[EXEC]);
        const Word exec = function(source<Word>(wave, instruction.operands[1]), saved);
        store_bytes(&wave.sgprs[EXEC], exec);
        wave.write_scalar(instruction.operands[0], saved);
        wave.scc = exec != 0;
    };
    define(names, {decode_scalar, execute, {}, {TYPE_OF<Word>, TYPE_OF<Word>}, 1, 1});
}

template <class Word>
void define_bitwise(const std::string &bits) {
    using W = Word;
    constexpr u32 LAST = 8 * sizeof(Word) - 1;
    const std::string b = "_b" + bits;
    row("s_mov" + b, [](W x) { return x; });
    row("s_cselect" + b, [](W x, W y, bool scc) { return scc ? x : y; });
    row("s_not" + b, [](W x) { return nonzero(~x); });
    row("s_and" + b, [](W x, W y) { return nonzero(x & y); });
    row("s_or" + b, [](W x, W y) { return nonzero(x | y); });
    row("s_xor" + b, [](W x, W y) { return nonzero(x ^ y); });
    row("s_nand" + b, [](W x, W y) { return nonzero(~(x & y)); });
    row("s_nor" + b, [](W x, W y) { return nonzero(~(x | y)); });
    row("s_xnor" + b, [](W x, W y) { return nonzero(~(x ^ y)); });
    row("s_andn2" + b + " s_and_not1" + b, [](W x, W y) { return nonzero(x & ~y); });
    row("s_orn2" + b + " s_or_not1" + b, [](W x, W y) { return nonzero(x | ~y); });
    row("s_lshl" + b, [](W x, u32 n) { return nonzero(x << (n & LAST)); });
    row("s_lshr" + b, [](W x, u32 n) { return nonzero(x >> (n & LAST)); });
    row("s_ashr_i" + bits, [](std::make_signed_t<W> x, u32 n) { return nonzero(x >> (n & LAST)); });
    row("s_bitcmp0" + b, [](W x, u32 n) { return (x >> (n & LAST) & 1) == 0; });
    row("s_bitcmp1" + b, [](W x, u32 n) { return (x >> (n & LAST) & 1) == 1; });
    row("s_bitset0" + b, "001", [](W x, u32 n) { return x & ~(W{1} << (n & LAST)); });
    row("s_bitset1" + b, "001", [](W x, u32 n) { return x | W{1} << (n & LAST); });
    row("s_bcnt1_i32" + b, [](W x) { return nonzero(ones_in(x)); });
    row("s_ff1_i32" + b + " s_ctz_i32" + b, [](W x) { return trailing_zeros(x); });
    row("s_flbit_i32" + b + " s_clz_i32_u" + bits, [](W x) { return leading_zeros(x); });

    const std::string save = "_saveexec" + b;
    saveexec_row<W>("s_and" + save, [](W x, W exec) { return x & exec; });
    saveexec_row<W>("s_or" + save, [](W x, W exec) { return x | exec; });
    saveexec_row<W>("s_xor" + save, [](W x, W exec) { return x ^ exec; });
    saveexec_row<W>("s_andn2" + save + " s_and_not1" + save, [](W x, W exec) { return x & ~exec; });
}

/* The forms with a `k` have a 16-bit constant, which is extended as its type says. */
template <class A, class B>
void define_comparisons(const std::string &family, const std::string &type) {
    row(family + "_eq_" + type, [](A a, B b) { return a == b; });
    row(family + "_lg_" + type, [](A a, B b) { return a != b; });
    row(family + "_lt_" + type, [](A a, B b) { return a < b; });
    row(family + "_le_" + type, [](A a, B b) { return a <= b; });
    row(family + "_gt_" + type, [](A a, B b) { return a > b; });
    row(family + "_ge_" + type, [](A a, B b) { return a >= b; });
}

void define_integer() {
    row("s_movk_i32", [](i16 k) { return i32{k}; });
    row("s_add_u32 s_add_co_u32", [](u32 a, u32 b) { return add_with_carry(a, b, false); });
    row("s_sub_u32 s_sub_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); });
    row("s_addc_u32 s_add_co_ci_u32", [](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); });
    row("s_subb_u32 s_sub_co_ci_u32",
        [](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); });
    row("s_add_i32 s_add_co_i32", [](i32 a, i32 b) { return narrowed(i64{a} + b); });
    row("s_sub_i32 s_sub_co_i32", [](i32 a, i32 b) { return narrowed(i64{a} - b); });
    row("s_addk_i32 s_addk_co_i32", "001", [](i32 a, i16 k) { return narrowed(i64{a} + k); });
    row("s_add_nc_u64", [](u64 a, u64 b) { return a + b; });
    row("s_sub_nc_u64", [](u64 a, u64 b) { return a - b; });
    row("s_lshl1_add_u32", [](u32 a, u32 b) { return shifted_sum(a, 1, b); });
    row("s_lshl2_add_u32", [](u32 a, u32 b) { return shifted_sum(a, 2, b); });
    row("s_lshl3_add_u32", [](u32 a, u32 b) { return shifted_sum(a, 3, b); });
    row("s_lshl4_add_u32", [](u32 a, u32 b) { return shifted_sum(a, 4, b); });
    row("s_mul_i32", [](u32 a, u32 b) { return a * b; });
    row("s_mulk_i32", "001", [](u32 a, i16 k) { return a * static_cast<u32>(k); });
    row("s_mul_u64", [](u64 a, u64 b) { return a * b; });
    row("s_mul_hi_u32", [](u32 a, u32 b) { return high_product(a, b); });
    row("s_mul_hi_i32", [](i32 a, i32 b) { return signed_high_product(a, b); });
    row("s_min_u32", [](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; });
    row("s_min_i32", [](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; });
    row("s_max_u32", [](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a > b}; });
    row("s_max_i32", [](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a > b}; });
    row("s_sext_i32_i8", [](i32 a) { return signed_field(a, 0, 8); });
    row("s_sext_i32_i16", [](i16 a) { return i32{a}; });
    row("s_brev_b32", [](u32 a) { return reversed(a); });
    row("s_bfm_b32", [](u32 count, u32 first) { return bit_mask(count, first); });
    row("s_bfe_u32", [](u32 a, u32 b) { return nonzero(bit_field(a, b & 31, b >> 16 & 127)); });
    row("s_bfe_i32", [](i32 a, u32 b) { return nonzero(signed_field(a, b & 31, b >> 16 & 127)); });
    row("s_bfe_i64", [](i64 a, u32 b) {
        const u32 first = b & 63;
        const u32 count = std::min(b >> 16 & 127, 64 - first);
        const u64 at_top = count > 0 ? static_cast<u64>(a) >> first << (64 - count) : 0;
        return nonzero(static_cast<i64>(at_top) >> (64 - count) % 64);
    });
    row("s_cmp_eq_u64", [](u64 a, u64 b) { return a == b; });
    row("s_cmp_lg_u64", [](u64 a, u64 b) { return a != b; });
}

/* gfx12 divides uniform integers with these. */
void define_float() {
    row("s_cvt_f32_u32", [](u32 a) { return static_cast<f32>(a); });
    row("s_cvt_u32_f32", [](f32 a) { return truncated<u32>(a); });
    row("s_trunc_f32", [](f32 a) { return std::trunc(a); });
    row("s_mul_f32", [](f32 a, f32 b) { return a * b; });
    row("s_fmac_f32", "0120", [](f32 a, f32 b, f32 c) { return std::fma(a, b, c); });
    row("s_fmamk_f32 s_fmaak_f32", [](f32 a, f32 b, f32 c) { return std::fma(a, b, c); });
    row("v_s_rcp_f32", [](f32 a) { return reciprocal(a); });
}

} // namespace

void define_scalar() {
    define_bitwise<u32>("32");
    define_bitwise<u64>("64");
    define_comparisons<u32, u32>("s_cmp", "u32");
    define_comparisons<i32, i32>("s_cmp", "i32");
    define_comparisons<u32, u16>("s_cmpk", "u32");
    define_comparisons<i32, i16>("s_cmpk", "i32");
    define_integer();
    define_float();
}

} // namespace amd
