#include "container/folder.h"

NameVec folder_level(Folder *folder, size_t level) {
    for (; folder->level_count <= level; folder->level_count++) {
        folder->kind->list_more(folder, &folder->levels[folder->level_count]);
    }
    return folder->levels[level];
}

NameVec folder_list(Folder *folder) {
    NameVec all = {};
    for (size_t level = 0; level < LIMIT_FOLDER_DEPTH; level++) {
        NameVec names = folder_level(folder, level);
        for (size_t i = 0; i < names.count; i++) {
            vec_push(folder->set->arena, &all, names.items[i]);
        }
    }
    return all;
}

File *folder_candidate(Folder *folder, const char *name, bool follow_any_link, Error *error) {
    return folder->kind->open(folder, name, follow_any_link ? nullptr : "", error);
}

File *folder_new_file(Folder *folder, const char *name, Str bytes) {
    Arena *arena = folder->set->arena;
    File *file = NEW(arena, File);
    *file = (File){.arena = arena,
                   .path = text_format(arena, "%s%s", folder->prefix, name),
                   .name = name,
                   .bytes = bytes,
                   .folder = folder,
                   .set = folder->set};
    return file;
}

Str path_slashed(Arena *arena, Str path) {
    char *slashed = arena_copy(arena, path.data, path.size, 1);
    for (size_t i = 0; i < path.size; i++) {
        slashed[i] = slashed[i] == '\\' ? '/' : slashed[i];
    }
    return (Str){slashed, path.size};
}

const char *path_clean(Arena *arena, Str path) {
    char *clean = arena_alloc(arena, path.size + 1, 1);
    size_t size = 0;
    for (Str rest = path, part; str_split(&rest, '/', &part);) {
        if (str_is(part, "..")) {
            if (size == 0) {
                return nullptr;
            }
            size -= str_after_last((Str){clean, size}, '/').size;
            size -= size > 0;
        } else if (part.size > 0 && !str_is(part, ".")) {
            if (size > 0) {
                clean[size++] = '/';
            }
            memcpy(clean + size, part.data, part.size);
            size += part.size;
        }
    }
    clean[size] = '\0';
    return clean;
}

bool name_is_hidden(Str name) {
    return str_starts(name, STR(".")) || str_is(name, "__MACOSX");
}
