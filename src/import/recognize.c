#include "import/recognize.h"

enum {
    HEAD_SIZE = 4096,
};

typedef struct {
    uint8_t bytes[HEAD_SIZE];
    size_t size;
} Head;

typedef struct {
    const char *magic;
    size_t size;
    UlpSource *(*open)(UlpOrigin *origin, GError **error);
    const char *refusal;
} Signature;

#define MAGIC(text) (text), sizeof(text) - 1

static const Signature signatures[] = {
    {MAGIC("\x93NUMPY"), ulp_npy_open, NULL},
    {MAGIC("\x89PNG\r\n"), ulp_png_open, NULL},
    {MAGIC("\xff\xd8\xff"), ulp_jpeg_open, NULL},
    {MAGIC("II*\0"), ulp_tiff_open, NULL},
    {MAGIC("MM\0*"), ulp_tiff_open, NULL},
    {MAGIC("II+\0"), ulp_tiff_open, NULL},
    {MAGIC("MM\0+"), ulp_tiff_open, NULL},
    {MAGIC("PF\n"), ulp_pfm_open, NULL},
    {MAGIC("Pf\n"), ulp_pfm_open, NULL},
    {MAGIC("PF\r\n"), ulp_pfm_open, NULL},
    {MAGIC("Pf\r\n"), ulp_pfm_open, NULL},
    {MAGIC("PK\3\4"), NULL,
     N_("The file is an archive, as .npz, .pt, .xlsx and .ods files are. Save the numbers as .npy "
        "or "
        "CSV.")},
    {MAGIC("\x1f\x8b\x08"), NULL, N_("The file is compressed. Unpack it first.")},
    {MAGIC("\x89HDF"), NULL, N_("The file is an HDF5 file. Save the numbers as .npy or CSV.")},
    {MAGIC("v/1\1"), NULL, N_("The file is an OpenEXR image. Export it as float TIFF or as PFM.")},
};

static bool starts_with(const Head *head, const char *magic, size_t size)
{
    return head->size >= size && memcmp(head->bytes, magic, size) == 0;
}

static bool is_control(uint8_t byte)
{
    return byte < ' ' && !g_ascii_isspace(byte) && byte != '\033' && byte != '\032';
}

/* Whether the head is mostly ASCII in units of `size` bytes, with the character at `offset`. Text
 * in other scripts passes too, as long as it has digits and separators. */
static bool is_text(const Head *head, size_t size, size_t offset)
{
    size_t ascii = 0;
    for (size_t i = 0; i + size <= head->size; i += size) {
        uint32_t unit = 0;
        memcpy(&unit, head->bytes + i, size);
        const uint8_t byte = head->bytes[i + offset];
        if (unit != (uint32_t)byte << (8 * offset))
            continue;
        if (is_control(byte))
            return false;
        ascii += byte < 0x80;
    }
    if (size == 1 && g_utf8_validate((const char *)head->bytes, (gssize)head->size, NULL))
        return true;
    return head->size % size == 0 && ascii * size * 4 >= head->size * 3;
}

/* False for binary data. `charset` is NULL for UTF-8 and for one-byte encodings. */
static bool find_charset(const Head *head, const char **charset)
{
    if (starts_with(head, MAGIC("\xff\xfe\0\0")) && head->size > 4)
        *charset = "UTF-32LE";
    else if (starts_with(head, MAGIC("\0\0\xfe\xff")))
        *charset = "UTF-32BE";
    else if (starts_with(head, MAGIC("\xff\xfe")) || (head->size > 4 && is_text(head, 2, 0)))
        *charset = "UTF-16LE";
    else if (starts_with(head, MAGIC("\xfe\xff")) || (head->size > 4 && is_text(head, 2, 1)))
        *charset = "UTF-16BE";
    return *charset != NULL || is_text(head, 1, 0);
}

static UlpSource *open_raw(UlpOrigin *origin, const char *type, GError **error)
{
    UlpElement element;
    if (ulp_element_parse(type, &element))
        return ulp_raw_open(origin, element, error);
    ulp_fail(error, ULP_ERROR_INPUT,
             _("--raw takes f16, bf16, f32, f64, i8 to i64 or u8 to u64, with “be” after it for "
               "big-endian data, not “%s”."),
             type);
    return NULL;
}

UlpSource *ulp_source_open(UlpOrigin *origin, const UlpImportOptions *options, GError **error)
{
    Head head = {.size = MIN(origin->size, HEAD_SIZE)};
    if (!ulp_origin_read(origin, head.bytes, head.size, error) ||
        !ulp_origin_seek(origin, 0, error))
        return NULL;

    /* Bare binary can start with any bytes, so its name and the option count for more. */
    const char *dot = strrchr(origin->label, '.');
    g_autofree char *ending = g_ascii_strdown(dot != NULL ? dot + 1 : "", -1);
    UlpElement named;
    if (ulp_element_parse(ending, &named))
        return open_raw(origin, options->raw != NULL ? options->raw : ending, error);
    if (options->raw != NULL && (g_str_equal(ending, "bin") || g_str_equal(ending, "raw")))
        return open_raw(origin, options->raw, error);

    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        const Signature *signature = &signatures[i];
        if (!starts_with(&head, signature->magic, signature->size))
            continue;
        if (signature->open != NULL)
            return signature->open(origin, error);
        ulp_origin_damaged(origin, _(signature->refusal), error);
        return NULL;
    }
    const char *charset = NULL;
    if (find_charset(&head, &charset))
        return ulp_text_open(origin, charset, options, error);
    if (options->raw != NULL)
        return open_raw(origin, options->raw, error);
    ulp_fail(error, ULP_ERROR_INPUT,
             _("“%s” is binary, and does not tell the type of its numbers. Name the type with "
               "--raw, as in --raw f32."),
             origin->label);
    return NULL;
}
