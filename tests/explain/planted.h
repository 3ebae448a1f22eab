/* Random f32 formulas, and an evaluator of their own that can plant a fault in them. It shares no
 * code with the search that is to find the fault. */
#pragma once

#include "model/finding.h"

enum {
    TREE_INPUTS = 4,
};

typedef struct Tree Tree;

/* Over a, b, c and d, with 2 to 8 operations. Its operations and inputs give `cause` a chance. */
Tree *tree_new(GRand *random, UlpCause cause);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

char *tree_text(const Tree *tree);
double tree_input(const Tree *tree, const char *name);

/* With ULP_CAUSE_NONE, the CPU's value. */
float tree_evaluate(const Tree *tree, UlpCause cause, GRand *random);

/* Whether the errors of all steps together are magnified at most a hundredfold. */
bool tree_is_well_conditioned(const Tree *tree);
