/* spanwide/random.h includes this file once for each precision.
 *
 * Box and Muller's pair of normal values has a radius of sqrt(-2 ln u), at a uniform angle. */
SW_RECIPE void SW_NORMAL_PAIR(SW_NORMAL_WORD radial, SW_NORMAL_WORD angular, SW_NORMAL_REAL *pair) {
    typedef SW_NORMAL_REAL real;
    typedef SW_NORMAL_WORD word;
    const int bits = 8 * (int)sizeof(word);
    const real log_terms[] = {SW_NORMAL_LOG};
    const real sine_terms[] = {SW_NORMAL_SINE};
    const real cosine_terms[] = {SW_NORMAL_COSINE};

    /* u = (radial | 1) / 2^bits = (1 + f) / 2^k, with 1 + f between sqrt(1/2) and sqrt(2). Shifted
     * that far and read as signed, the word is f itself, so nothing is lost where u is near 1. */
    int k = SW_NORMAL_CLZ(radial | 1U);
    word shifted = (radial | 1U) << k;
    if (shifted < SW_NORMAL_ROOT_HALF) {
        shifted <<= 1;
        k++;
    }
    const real f = SW_NORMAL_SIGNED(shifted) * SW_NORMAL_ULP;
    real logarithm = log_terms[0];
    SW_RECIPE_UNROLL
    for (size_t i = 1; i < sizeof log_terms / sizeof(real); i++) {
        logarithm = logarithm * f + log_terms[i];
    }
    const real square = logarithm * f + (real)k * SW_NORMAL_TWO_LN2;

    /* The root is found by Newton's method, because not every GPU's is correctly rounded. */
    word guess = 0;
    real inverse = 0;
    memcpy(&guess, &square, sizeof guess);
    guess = SW_NORMAL_ROOT_GUESS - (guess >> 1);
    memcpy(&inverse, &guess, sizeof guess);
    for (int step = 0; step < SW_NORMAL_ROOT_STEPS; step++) {
        inverse = inverse * ((real)1.5 - (real)0.5 * square * inverse * inverse);
    }
    const real rough = square * inverse;
    const real radius = rough + (real)0.5 * inverse * (square - rough * rough);

    /* The angle is y quarter turns, at most an eighth of a turn, from an axis that two bits
     * choose. */
    const real y = SW_NORMAL_SIGNED(angular << 2 | 2U) * SW_NORMAL_ULP;
    const real y_squared = y * y;
    real sine = sine_terms[0];
    real cosine = cosine_terms[0];
    for (size_t i = 1; i < sizeof sine_terms / sizeof(real); i++) {
        sine = sine * y_squared + sine_terms[i];
        cosine = cosine * y_squared + cosine_terms[i];
    }
    const real across = radius * (sine * y);
    const real length = radius * (cosine * y_squared + (real)1);
    const real along = angular >> (bits - 2) & 1U ? -length : length;
    pair[0] = angular >> (bits - 1) ? across : along;
    pair[1] = angular >> (bits - 1) ? along : across;
}

#undef SW_NORMAL_PAIR
#undef SW_NORMAL_REAL
#undef SW_NORMAL_WORD
#undef SW_NORMAL_SIGNED
#undef SW_NORMAL_CLZ
#undef SW_NORMAL_ULP
#undef SW_NORMAL_ROOT_HALF
#undef SW_NORMAL_TWO_LN2
#undef SW_NORMAL_ROOT_GUESS
#undef SW_NORMAL_ROOT_STEPS
#undef SW_NORMAL_LOG
#undef SW_NORMAL_SINE
#undef SW_NORMAL_COSINE
