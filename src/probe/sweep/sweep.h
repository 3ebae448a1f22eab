/* Error against input for one formula on one device. Every figure has been confirmed by MPFR. */
#pragma once

#include "probe/binding.h"
#include "probe/limit.h"
#include "probe/probe.h"
#include "sweep/shared-rules.h"

/* One input, and how the device did there. */
typedef struct {
    bool found;
    double input;
    double got;
    long double exact;
    double size; /* its error, in the metric for which it was kept */
} UlpWitness;

typedef struct {
    UlpWitness worst[ULP_METRIC_COUNT];
    UlpWitness first[ULP_MISMATCH_COUNT];
    uint64_t counts[ULP_MISMATCH_COUNT];
    bool confirmed; /* by MPFR */
} UlpTally;

enum {
    ULP_SWEEP_COLUMNS = 512,
};

typedef enum {
    ULP_PHASE_COMPILING,
    ULP_PHASE_KERNELS, /* running and checking */
    ULP_PHASE_CONFIRMING,
    ULP_PHASE_COUNT,
} UlpSweepPhase;

/* Immutable once shared. */
typedef struct {
    UlpRequest *request;
    UlpDeviceInfo *device;
    UlpBinding *binding;
    double low, high;
    bool by_bits;
    bool exhaustive;
    uint64_t inputs;
    uint64_t checked_on_host; /* of those */
    double peak;              /* the largest |exact| that is finite in the type */

    UlpTally total;
    UlpTally *columns; /* ULP_SWEEP_COLUMNS of them, along the range; NULL if not asked for */

    UlpLimit limit;
    UlpLimitVerdict verdict;
    bool flush_allowed; /* by the flags, or because the device has no subnormals */
    /* Correctly rounded operations miss the threshold as well, and the device is within ten times
     * their error: the formula is at fault. */
    bool ill_conditioned;
    UlpGrade grade;          /* over all inputs */
    UlpGrade promised_grade; /* without what the flags exempt: a check-up's grade */

    UlpWitness witness, promised_witness; /* see ulp_sweep_witness */
    GArray *broken; /* UlpWitness: the worst of each column that is broken; NULL if `columns` is */

    /* For samples: a digest of all outputs, and how they compare with the CPU's, bit for bit. */
    uint64_t digest;
    uint64_t different_from_cpu;
    UlpWitness first_different;
    char *source; /* the kernel, and the compiler's log; "" on `cpu` */
    char *log;
    char *code; /* a digest of the kernel's machine code; NULL where that is not known */
    double seconds[ULP_PHASE_COUNT];
} UlpSweep;

/* formula, set, range, samples, exhaustive, spacing, peak, judge (which checkers to use), and the
 * side to compare with. */
extern const UlpParameter ulp_sweep_parameters[];

typedef enum {
    ULP_SWEEP_TOTALS,  /* much faster where only the verdict matters */
    ULP_SWEEP_PLOTTED, /* with `columns` */
} UlpSweepDetail;

/* Sweeps the request's formula under its flags, FMA setting and type, on `device`. Absent settings
 * take their defaults. The range "all" stands for every bit pattern: sampled, it is spaced by bits
 * and includes the zeros, infinities, NaN and the ends of the normal and subnormal ranges.
 * The reference values are cached, so other flags and devices cost only their kernel. It leaves the
 * job's report alone, so threads may share the job. */
UlpSweep *ulp_sweep_measure(const UlpJob *job, UlpDevice *device, const UlpRequest *request,
                            UlpSweepDetail detail, GError **error);

/* The totals, where `earlier` (UlpSweep) holds sweeps that differ from this one only in their flags
 * and FMA setting. Most flags change no output, and then nothing is checked again; where they
 * change no machine code, nothing is run again. */
UlpSweep *ulp_sweep_measure_again(const UlpJob *job, UlpDevice *device, const UlpRequest *request,
                                  const GPtrArray *earlier, GError **error);

/* Starts the builds for that without waiting. */
void ulp_sweep_prepare(UlpDevice *device, const UlpRequest *request);

/* The same for many requests (UlpRequest), in about as many `programs`. Only those with the same
 * flags, FMA setting and type can share one. */
void ulp_sweep_prepare_all(UlpDevice *device, const GPtrArray *requests, unsigned programs);

void ulp_sweep_free(UlpSweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UlpSweep, ulp_sweep_free)

/* The input that best shows why the sweep got `promised_grade` (or `grade`, with `exempt_too`). For
 * an accurate sweep, the one with the largest graded error. */
const UlpWitness *ulp_sweep_witness(const UlpSweep *sweep, bool exempt_too);

/* The result, with its witnesses. It has figures if `sweep` has columns; `against` (or NULL) is
 * drawn on their left. */
UlpResult *ulp_sweep_to_result(const UlpSweep *sweep, const UlpSweep *against);
