/* Where each case of behaviour.c has its operands and its answers: one list for each kernel. */
#pragma once

#define BEHAVIOUR_OPERANDS 3

enum {
    SLOT_EXPRESSION,
    SLOT_STATEMENTS,
    SLOT_CALLS,
    SLOT_TINY_INPUT,
    SLOT_TINY_RESULT,
    SLOT_TWO_SUM,
    SLOT_PLUS_ZERO,
    SLOT_TIMES_ZERO,
    SLOT_CONSTANT,
    SLOT_SELF_TEST,
    SLOT_MIN,
    SLOT_MIN_SWAPPED,
    SLOT_MAX,
    SLOT_MAX_SWAPPED,
    ARITHMETIC_SLOTS
};

enum {
    SLOT_NEGATIVE,
    SLOT_HUGE,
    SLOT_NAN,
    CONVERSION_SLOTS
};

enum {
    SLOT_DIVIDE,
    SLOT_ROOT,
    SLOT_FLOOR,
    QUOTIENT_SLOTS
};

enum {
    SLOT_POW,
    SLOT_SIN,
    SLOT_EXP,
    SLOT_LOG,
    LIBRARY_SLOTS
};
