#include "support/command.h"

#include <stdlib.h>

static char *cli_path(void)
{
    const char *worker = g_getenv("ULPSCOPE_WORKER");
    g_assert_nonnull(worker);
    g_autofree char *folder = g_path_get_dirname(worker);
    return g_build_filename(folder, "ulpscope-cli", NULL);
}

TestCommand *test_cli(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_test_message("ulpscope-cli %s", line);

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(line, NULL, &words, &error);
    g_assert_no_error(error);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    char **word = words;
    for (; *word != NULL && g_ascii_isupper(**word) && strchr(*word, '=') != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
    }
    g_autofree char *program = cli_path();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)word);
    g_auto(GStrv) command_line = g_strv_builder_end(builder);

    TestCommand *command = g_new0(TestCommand, 1);
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)command_line, &error);
    g_assert_no_error(error);
    g_subprocess_communicate_utf8(process, NULL, NULL, &command->out, &command->err, &error);
    g_assert_no_error(error);
    if (*command->err != '\0')
        g_test_message("%s", command->err);
    g_assert_true(g_subprocess_get_if_exited(process));
    command->status = g_subprocess_get_exit_status(process);
    command->json = *command->out == '{' ? json_from_string(command->out, NULL) : NULL;
    return command;
}

void test_command_free(TestCommand *command)
{
    g_free(command->out);
    g_free(command->err);
    g_clear_pointer(&command->json, json_node_unref);
    g_free(command);
}

JsonNode *test_json(const TestCommand *command, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    JsonNode *node = command->json;
    for (char **step = steps; *step != NULL && node != NULL; step++) {
        const guint index = (guint)strtoul(*step, NULL, 10);
        if (JSON_NODE_HOLDS_OBJECT(node))
            node = json_object_get_member(json_node_get_object(node), *step);
        else if (JSON_NODE_HOLDS_ARRAY(node) &&
                 index < json_array_get_length(json_node_get_array(node)))
            node = json_array_get_element(json_node_get_array(node), index);
        else
            node = NULL;
    }
    return node;
}

static GType type_at(const TestCommand *command, const char *path)
{
    JsonNode *node = test_json(command, path);
    return node != NULL ? json_node_get_value_type(node) : G_TYPE_INVALID;
}

const char *test_json_text(const TestCommand *command, const char *path)
{
    if (type_at(command, path) != G_TYPE_STRING)
        g_error("no string at %s in:\n%.2000s%s", path, command->out, command->err);
    return json_node_get_string(test_json(command, path));
}

double test_json_number(const TestCommand *command, const char *path)
{
    const GType type = type_at(command, path);
    if (type != G_TYPE_DOUBLE && type != G_TYPE_INT64)
        g_error("no number at %s in:\n%.2000s%s", path, command->out, command->err);
    return json_node_get_double(test_json(command, path));
}

void test_assert_contains(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL)
        g_error("“%s” is not in:\n%s", part, text != NULL ? text : "(null)");
}
