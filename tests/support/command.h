/* Running ulpscope-cli from tests, as a user's script would. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
    int status;
    char *out;
    char *err;
    JsonNode *json; /* standard output, if it is JSON */
} TestCommand;

/* Runs ulpscope-cli with the arguments, split as a shell would. Leading NAME=VALUE words go into
 * its environment. Asserts that it exits by itself. */
TestCommand *test_cli(const char *format, ...) G_GNUC_PRINTF(1, 2);
void test_command_free(TestCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestCommand, test_command_free)

/* The node at a path such as "results.0.max_ulp", or NULL. */
JsonNode *test_json(const TestCommand *command, const char *path);

/* These assert that the node is there and of that type. */
const char *test_json_text(const TestCommand *command, const char *path);
double test_json_number(const TestCommand *command, const char *path);

/* Asserts that `text` holds `part`, and shows both if not. */
void test_assert_contains(const char *text, const char *part);
