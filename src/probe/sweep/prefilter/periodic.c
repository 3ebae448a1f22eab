#include "probe/sweep/prefilter/periodic.h"

#include "formula/evaluate/mpfr-cache.h"
#include "probe/sweep/prefilter/piece-model.h"
#include "probe/sweep/reference.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

enum {
    TURN_BITS = 96,
    /* Those, and the whole turns that the largest floats make in one step. */
    TURN_PRECISION = 256,
};

PrefilterSeries ulp_periodic_series(void)
{
    PrefilterSeries series;
    double term = 1;
    for (int power = 0; power < PREFILTER_SERIES_TERMS; power++) {
        series.cosine.terms[power] = ulp_pair_of(term);
        term *= G_PI_2 / (2 * power + 1);
        series.sine.terms[power] = ulp_pair_of(term);
        term *= -G_PI_2 / (2 * power + 2);
    }
    return series;
}

/* The angle between neighbouring floats of this exponent, in 2^-96 turns, without whole turns. */
static void set_turns(double first, PrefilterPiece *model)
{
    MPFR_DECL_INIT(turns, TURN_PRECISION);
    ulp_mpfr_free_caches_at_thread_end();
    mpfr_const_pi(turns, MPFR_RNDN);
    mpfr_d_div(turns, ldexp(copysign(0.5, first), ilogb(first) - (FLT_MANT_DIG - 1) + TURN_BITS),
               turns, MPFR_RNDN);
    mpz_t whole;
    mpz_init(whole);
    mpfr_get_z(whole, turns, MPFR_RNDN);
    mpz_fdiv_r_2exp(whole, whole, TURN_BITS);
    mpz_export(model->turns, NULL, -1, sizeof model->turns[0], 0, 0, whole);
    mpz_clear(whole);
}

bool ulp_periodic_fit(const UlpBinding *binding, double first, PrefilterPiece *model)
{
    static const char *const names[] = {
        [PIECE_SINE] = "sin", [PIECE_COSINE] = "cos", [PIECE_TANGENT] = "tan"};
    for (uint kind = PIECE_SINE; kind <= PIECE_TANGENT; kind++) {
        if (ulp_binding_is_angle_at(binding, first) &&
            g_str_equal(ulp_binding_function(binding), names[kind])) {
            *model = (PrefilterPiece){.kind = kind, .scale = 1, .least_size = FLT_MIN * 0x1p+60F};
            set_turns(first, model);
            return true;
        }
    }
    return false;
}

/* tan is largest next to an odd multiple of pi/2. The multiples of `step` that come closest to a
 * multiple of pi/2 are the denominators of the continued fraction of step / (pi/2). */
static double peak_among_multiples(double step, const UlpPlan *plan)
{
    MPFR_DECL_INIT(rest, TURN_PRECISION);
    ulp_mpfr_free_caches_at_thread_end();
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_d_div(rest, 2 * step, rest, MPFR_RNDN);
    double peak = 0;
    double earlier = 0;
    for (double count = 1; count < 2 / FLT_EPSILON;) { // NOLINT(cert-flp30-c): whole numbers
        const double x = count * step;
        if (x <= FLT_MAX &&
            ((plan->low <= x && x <= plan->high) || (plan->low <= -x && -x <= plan->high)))
            peak = fmax(peak, fabs(tan(x)));
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
        const double next = floor(mpfr_get_d(rest, MPFR_RNDZ)) * count + earlier;
        earlier = count;
        count = next;
    }
    return peak;
}

double ulp_periodic_peak(const UlpBinding *binding, const UlpPlan *plan)
{
    if (g_strcmp0(ulp_binding_function(binding), "tan") != 0)
        return 0;
    double peak = 0;
    for (int exponent = 1 - FLT_MANT_DIG; exponent <= FLT_MAX_EXP - FLT_MANT_DIG; exponent++)
        peak = fmax(peak, peak_among_multiples(ldexp(1, exponent), plan));
    return peak;
}
