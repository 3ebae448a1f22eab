#include "probe/binding.h"

#include "base/error.h"
#include "number/text.h"

#include <glib/gi18n.h>

static char *list_inputs(const UlpFormula *formula, const bool *leave_out)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < ulp_formula_input_count(formula); i++)
        if (leave_out == NULL || !leave_out[i])
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   ulp_formula_input_name(formula, i));
    return g_string_free(names, FALSE);
}

static bool apply_setting(UlpBinding *binding, UlpType type, const char *setting, bool *is_set,
                          GError **error)
{
    const char *equals = strchr(setting, '=');
    if (equals == NULL)
        return ulp_fail(error, ULP_ERROR_INPUT, _("An input is set as NAME=VALUE, not as “%s”."),
                        setting);
    g_autofree char *name = g_strstrip(g_strndup(setting, (size_t)(equals - setting)));
    if (g_str_has_suffix(name, "]")) { /* a[0] is a.0 */
        name[strlen(name) - 1] = '\0';
        g_strdelimit(name, "[", '.');
    }
    for (size_t i = 0; i < ulp_formula_input_count(binding->formula); i++) {
        if (!g_str_equal(name, ulp_formula_input_name(binding->formula, i)))
            continue;
        is_set[i] = true;
        return ulp_number_parse(type, equals + 1, &binding->inputs[i]) ||
               ulp_fail(error, ULP_ERROR_INPUT, _("The value of %s, “%s”, is not a number."), name,
                        equals + 1);
    }
    g_autofree char *names = list_inputs(binding->formula, NULL);
    return ulp_fail(error, ULP_ERROR_INPUT, _("The formula has no input “%s”. Its inputs are: %s."),
                    name, names);
}

static bool check_unset(UlpBinding *binding, const bool *is_set, bool one_free, GError **error)
{
    size_t unset = 0;
    for (size_t i = 0; i < ulp_formula_input_count(binding->formula); i++) {
        if (!is_set[i]) {
            binding->free_input = i;
            unset++;
        }
    }
    if (unset == (one_free ? 1 : 0))
        return true;
    g_autofree char *names = list_inputs(binding->formula, is_set);
    if (!one_free)
        return ulp_fail(error, ULP_ERROR_INPUT, _("These inputs need a value, as NAME=VALUE: %s."),
                        names);
    if (unset == 0)
        return ulp_fail(
            error, ULP_ERROR_INPUT,
            _("A sweep varies the one name that is not set, and this formula has none left."));
    return ulp_fail(error, ULP_ERROR_INPUT,
                    _("A sweep varies one name. Set all but one of these, as NAME=VALUE: %s."),
                    names);
}

UlpBinding *ulp_binding_new(const UlpRequest *request, bool one_free, GError **error)
{
    const char *text = ulp_request_get(request, "formula");
    const UlpCatalogueEntry *entry = ulp_catalogue_find(text != NULL ? text : "");
    if (entry != NULL && g_strcmp0(text, entry->name) == 0)
        text = entry->formula;
    UlpFormula *formula = ulp_formula_parse(text != NULL ? text : "", error);
    if (formula == NULL)
        return NULL;
    const size_t count = ulp_formula_input_count(formula);
    g_autoptr(UlpBinding) binding = g_new(UlpBinding, 1);
    *binding = (UlpBinding){formula, entry, g_new0(double, count + 1), 0};
    if (ulp_formula_output_count(formula) != 1) {
        ulp_fail(error, ULP_ERROR_INPUT,
                 _("This formula gives a tuple. End it with the one value to look at."));
        return NULL;
    }
    g_autofree bool *is_set = g_new0(bool, count + 1);
    g_auto(GStrv) settings = ulp_request_get_all(request, "set");
    for (char **setting = settings; *setting != NULL; setting++)
        if (!apply_setting(binding, request->type, *setting, is_set, error))
            return NULL;
    if (one_free && *settings == NULL && entry != NULL && entry->setting != NULL)
        apply_setting(binding, request->type, entry->setting, is_set, NULL);
    return check_unset(binding, is_set, one_free, error) ? g_steal_pointer(&binding) : NULL;
}

void ulp_binding_free(UlpBinding *binding)
{
    ulp_formula_unref(binding->formula);
    g_free(binding->inputs);
    g_free(binding);
}

void ulp_binding_row(const UlpBinding *binding, double x, double *row)
{
    memcpy(row, binding->inputs, ulp_formula_input_count(binding->formula) * sizeof *row);
    row[binding->free_input] = x;
}

char *ulp_row_describe(const UlpFormula *formula, UlpType type, const double *row)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < ulp_formula_input_count(formula); i++)
        g_string_append_printf(text, "%s%s = %s", i > 0 ? ", " : "",
                               ulp_formula_input_name(formula, i), ulp_decimal(type, row[i]).text);
    return g_string_free(text, FALSE);
}
