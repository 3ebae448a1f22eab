/* What a worker sends after a driver has written over its memory. */
#include "protocol/message.h"
#include "fuzz/target.h"
#include "model/device-info.h"

#include <sys/mman.h>
#include <unistd.h>

static void read_descriptions(GVariant *body)
{
    g_autoptr(GVariant) descriptions = g_variant_get_child_value(body, 2);
    for (size_t i = 0; i < g_variant_n_children(descriptions); i++) {
        g_autoptr(GVariant) description = g_variant_get_child_value(descriptions, i);
        g_autoptr(UlpDeviceInfo) info = ulp_device_info_from_variant(description);
        if (info == NULL)
            continue;
        g_autofree char *title = ulp_device_info_title(info);
        fuzz_check_text(title);
        g_variant_unref(g_variant_ref_sink(ulp_device_info_to_variant(info)));
    }
}

bool fuzz_message(const uint8_t *bytes, size_t size)
{
    const int stream = memfd_create("messages", MFD_CLOEXEC);
    g_assert_cmpint(pwrite(stream, bytes, size, 0), ==, (ssize_t)size);
    bool accepted = false;
    for (UlpMessage message; ulp_message_receive(stream, &message); accepted = true) {
        g_autoptr(GVariant) body = message.body;
        g_assert_cmpint(message.op, <, ULP_OP_COUNT);
        g_autofree char *printed = g_variant_print(body, FALSE);
        fuzz_check_text(printed);
        if (message.op == ULP_OP_DEVICES)
            read_descriptions(body);
    }
    close(stream);
    return accepted;
}
