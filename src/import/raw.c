/* Elements one after the other: bare binary files, and the body of most .npy files. */
#include "import/source.h"

enum {
    BLOCK_BYTES = 128 * 1024,
};

typedef struct {
    UlpBlocks blocks;
    size_t unread; /* elements */
    uint8_t bytes[BLOCK_BYTES];
} Sequence;

static bool refill(UlpBlocks *blocks, GError **error)
{
    Sequence *sequence = (Sequence *)blocks;
    blocks->next = sequence->bytes;
    blocks->left = MIN(sequence->unread, BLOCK_BYTES / blocks->element.size);
    sequence->unread -= blocks->left;
    return ulp_origin_read(blocks->source.origin, sequence->bytes,
                           blocks->left * blocks->element.size, error);
}

UlpSource *ulp_sequence_new(UlpOrigin *origin, UlpElement element)
{
    Sequence *sequence = g_new(Sequence, 1);
    sequence->blocks = (UlpBlocks){
        .source = {origin, ulp_blocks_read, NULL}, .element = element, .refill = refill};
    sequence->unread = origin->info.count;
    return &sequence->blocks.source;
}

UlpSource *ulp_raw_open(UlpOrigin *origin, UlpElement element, GError **error)
{
    origin->info.form = _("raw binary");
    ulp_origin_set_element(origin, element);
    if (origin->size % element.size != 0) {
        ulp_fail(error, ULP_ERROR_INPUT,
                 ngettext("“%s” has %zu byte, which is no whole number of %s values. Check --raw.",
                          "“%s” has %zu bytes, which is no whole number of %s values. Check --raw.",
                          (size_t)origin->size),
                 origin->label, (size_t)origin->size, origin->info.element);
        return NULL;
    }
    const uint64_t count = origin->size / element.size;
    return ulp_origin_set_count(origin, (double)count, error) ? ulp_sequence_new(origin, element)
                                                              : NULL;
}
