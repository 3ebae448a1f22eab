/* Devices and launches. */
#include "base/error.h"
#include "device/driver.h"

#include <glib/gi18n.h>

UlpDevice *ulp_device_new(UlpDriver *driver, unsigned index, UlpDeviceInfo *info)
{
    UlpDevice *device = g_atomic_rc_box_new(UlpDevice);
    *device = (UlpDevice){ulp_driver_ref(driver), index, ulp_device_info_ref(info)};
    return device;
}

UlpDevice *ulp_device_ref(UlpDevice *device)
{
    return g_atomic_rc_box_acquire(device);
}

static void device_clear(UlpDevice *device)
{
    ulp_driver_unref(device->driver);
    ulp_device_info_unref(device->info);
}

void ulp_device_unref(UlpDevice *device)
{
    g_atomic_rc_box_release_full(device, (GDestroyNotify)device_clear);
}

UlpDeviceInfo *ulp_device_info(const UlpDevice *device)
{
    return device->info;
}

UlpDevice *ulp_device_isolate(UlpDevice *device)
{
    const UlpDriver *shared = device->driver;
    UlpDriver *own = ulp_driver_new(shared->api, shared->argument, shared->title, shared->timeout);
    UlpDevice *isolated = ulp_device_new(own, device->index, device->info);
    ulp_driver_unref(own);
    return isolated;
}

UlpArgument ulp_buffer_argument(const UlpBuffer *buffer)
{
    return (UlpArgument){.buffer = buffer};
}

UlpArgument ulp_uint_argument(uint32_t value)
{
    return (UlpArgument){.bits = value, .size = sizeof value};
}

UlpArgument ulp_real_argument(UlpType type, double value)
{
    return (UlpArgument){.bits = ulp_to_bits(type, ulp_round(type, value)),
                         .size = (uint32_t)ulp_format(type)->size};
}

/* False if any part of it belongs to another worker than `link`'s. */
static bool add_launch(GVariantBuilder *list, const UlpLaunch *launch, const UlpLink *link)
{
    bool same_worker = launch->program->link == link;
    GVariantBuilder arguments = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(utu)"));
    for (size_t i = 0; i < ULP_MAX_ARGUMENTS; i++) {
        const UlpArgument *argument = &launch->arguments[i];
        if (argument->buffer == NULL && argument->size == 0)
            break;
        same_worker &= argument->buffer == NULL || argument->buffer->link == link;
        g_variant_builder_add(&arguments, "(utu)",
                              argument->buffer != NULL ? argument->buffer->handle : 0,
                              (guint64)argument->bits, argument->size);
    }
    g_variant_builder_add(list, "(ustta(utu))", launch->program->handle, launch->kernel,
                          (guint64)launch->items, (guint64)launch->group_size, &arguments);
    return same_worker;
}

bool ulp_device_launch(UlpDevice *device, const UlpLaunch *launches, size_t count, double *seconds,
                       GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(count > 0, false);
    UlpLink *link = launches[0].program->link;
    g_auto(GVariantBuilder) list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ustta(utu))"));
    for (size_t i = 0; i < count; i++)
        if (launches[i].items > 0 && !add_launch(&list, &launches[i], link))
            return ulp_fail(error, ULP_ERROR_CRASHED, _("%s had to be restarted during this run."),
                            device->driver->title);
    g_autoptr(UlpCall) call = ulp_link_call(
        link, ULP_OP_LAUNCH, g_variant_new("(b@*)", seconds != NULL, g_variant_builder_end(&list)),
        ULP_NO_SLOT);
    GVariant *answer = ulp_call_wait(call, device->driver->timeout, cancellable, error);
    if (answer != NULL && seconds != NULL)
        g_variant_get(answer, "(d)", seconds);
    return answer != NULL;
}
