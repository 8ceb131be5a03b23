#include "tensor/select.h"

#include <fnmatch.h>

#include "base/map.h"

const char **tensor_keys(Arena *arena, const Tensor *tensors, size_t count) {
    const char **keys = NEW_ARRAY(arena, const char *, count);
    Arena *scratch = arena_new(arena);
    Map taken = {};
    for (size_t i = 0; i < count; i++) {
        void **slot = map_slot(scratch, &taken, str(tensors[i].name));
        keys[i] = *slot || !*tensors[i].name ? nullptr : tensors[i].name;
        *slot = keys;
    }
    for (size_t i = 0; i < count; i++) {
        // A made key ends in its own index, so it can meet only a real name.
        for (size_t copy = 0; !keys[i] || (copy > 0 && map_get(&taken, str(keys[i]))); copy++) {
            keys[i] = copy == 0 ? text_format(arena, "%s#%zu", tensors[i].name, i)
                                : text_format(arena, "%s#%zu#%zu", tensors[i].name, copy, i);
        }
    }
    arena_free(scratch);
    return keys;
}

static bool is_chosen(const char *pattern, const char *name, bool as_glob) {
    return as_glob ? fnmatch(pattern, name, 0) == 0 : strcmp(pattern, name) == 0;
}

Selection tensor_select(Arena *arena, const Tensor *tensors, size_t count, const char *pattern) {
    const char **keys = tensor_keys(arena, tensors, count);
    Selection chosen = {NEW_ARRAY(arena, const Tensor *, count),
                        NEW_ARRAY(arena, const char *, count)};
    for (int as_glob = 0; as_glob <= 1 && chosen.count == 0; as_glob++) {
        for (size_t i = 0; i < count; i++) {
            if (!pattern || is_chosen(pattern, tensors[i].name, as_glob) ||
                (keys[i] != tensors[i].name && is_chosen(pattern, keys[i], as_glob))) {
                chosen.tensors[chosen.count] = &tensors[i];
                chosen.keys[chosen.count++] = keys[i];
            }
        }
    }
    return chosen;
}
