#include "analysis/diff/pairing.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/number.h"

Pairing pairing_new(Arena *arena, uint32_t first_count, uint32_t second_count) {
    Pairing pairing = {arena, {first_count, second_count}};
    for (int side = 0; side < 2; side++) {
        pairing.partner[side] = indexes_unset(arena, pairing.count[side]);
    }
    return pairing;
}

void pairing_join(Pairing *pairing, uint32_t first, uint32_t second) {
    if (pairing_is_free(pairing, 0, first) && pairing_is_free(pairing, 1, second)) {
        pairing->partner[0][first] = second;
        pairing->partner[1][second] = first;
        vec_push(pairing->arena, &pairing->made, first);
    }
}

typedef struct {
    uint64_t key;
    uint32_t side, item;
} Keyed;

static int compare_keyed(const void *first, const void *second) {
    const Keyed *a = first, *b = second;
    return a->key != b->key     ? ORDER(a->key, b->key)
           : a->side != b->side ? ORDER(a->side, b->side)
                                : ORDER(a->item, b->item);
}

static void join_equal_keys(Pairing *pairing, PairRule rule, const Keyed *all, size_t count) {
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t firsts = 0;
        for (; end < count && all[end].key == all[start].key; end++) {
            firsts += all[end].side == 0;
        }
        size_t seconds = end - start - firsts;
        if (rule == PAIR_ANY || (firsts == seconds && (rule == PAIR_EVEN || firsts == 1))) {
            for (size_t i = 0; i < firsts && i < seconds; i++) {
                pairing_join(pairing, all[start + i].item, all[start + firsts + i].item);
            }
        }
    }
}

void pairing_among(Pairing *pairing, const IndexVec items[2], PairRule rule, PairKey key,
                   const void *context) {
    Keyed few[16];
    size_t most = items[0].count + items[1].count, count = 0;
    Arena *scratch = most > COUNT_OF(few) ? arena_new(pairing->arena) : nullptr;
    Keyed *all = scratch ? NEW_ARRAY(scratch, Keyed, most) : few;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < items[side].count; i++) {
            uint32_t item = items[side].items ? items[side].items[i] : (uint32_t)i;
            if (pairing_is_free(pairing, side, item)) {
                all[count] = (Keyed){key(context, side, item), (uint32_t)side, item};
                count += all[count].key != 0;
            }
        }
    }
    qsort(all, count, sizeof *all, compare_keyed);
    join_equal_keys(pairing, rule, all, count);
    arena_free(scratch);
}

void pairing_by_key(Pairing *pairing, PairRule rule, PairKey key, const void *context) {
    if (pairing->made.count < pairing->count[0] && pairing->made.count < pairing->count[1]) {
        IndexVec all[2] = {{.count = pairing->count[0]}, {.count = pairing->count[1]}};
        pairing_among(pairing, all, rule, key, context);
    }
}

uint64_t name_key(const char *name) {
    return *name ? hash_bytes(str(name), 0) | 1 : 0;
}

uint64_t stem_key(const char *name) {
    uint64_t key = 0;
    for (const char *at = name; *at; at++) {
        size_t digits = *at == '_' || *at == ':' ? strspn(at + 1, "0123456789") : 0;
        if (digits > 0 && strchr("/_.:", at[1 + digits])) {
            at += digits;
        } else {
            key = (key ^ (uint8_t)*at) * 0x100000001B3U;
        }
    }
    return *name ? key | 1 : 0;
}

uint64_t shape_key(Shape shape) {
    uint64_t key = (uint64_t)shape.rank;
    for (int32_t d = 0; d < shape.rank; d++) {
        key = hash_mix(key, (uint64_t)shape.dims[d].size);
    }
    return key | 1;
}
