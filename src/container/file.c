#include <ctype.h>

#include "container/compressed.h"
#include "container/folder.h"
#include "container/placeholder.h"

FileSet *file_set_new(Arena *arena) {
    FileSet *set = NEW(arena, FileSet);
    set->arena = arena;
    set->reading = arena_new(arena);
    return set;
}

void file_set_count(FileSet *set, size_t size) {
    set->size += size;
    arena_allow(set->arena, size * LIMIT_UNPACK_RATIO);
}

File *file_in_memory(FileSet *set, const char *name, Str bytes) {
    File *file = NEW(set->arena, File);
    name = text_copy(set->arena, str(name));
    *file = (File){.arena = set->arena, .path = name, .name = name, .bytes = bytes, .set = set};
    file_set_count(set, bytes.size);
    return file;
}

File *file_inside(File *outer, Str bytes) {
    if (outer->depth >= LIMIT_ARCHIVE_DEPTH) {
        bail("archives are nested deeper than the limit of %d", LIMIT_ARCHIVE_DEPTH);
    }
    File *file = arena_copy(outer->arena, outer, 1, sizeof *file);
    file->bytes = bytes;
    file->depth++;
    file->cache = (Map){};
    return file;
}

void file_use(File *file) {
    if (file->stamp) {
        file->stamp->used = true;
    }
}

bool file_is_mapped(const File *file) {
    for (size_t i = file->set->stamps.count; i-- > 0;) {
        Str mapping = file->set->stamps.items[i]->mapping;
        if ((uintptr_t)file->bytes.data - (uintptr_t)mapping.data < mapping.size) {
            return true;
        }
    }
    return false;
}

Str file_base_name(const File *file) {
    return str_after_last(str(file->name), '/');
}

Str file_stem(const File *file) {
    Str name = file_base_name(file);
    size_t extension = str_after_last(name, '.').size;
    return extension < name.size ? str_slice(name, 0, name.size - extension - 1) : name;
}

// Names on disk need not be UTF-8, so their bytes are kept.
static const char *joined(Arena *arena, Str first, Str second) {
    char *both = arena_alloc(arena, first.size + second.size + 1, 1);
    memcpy(both, first.data, first.size);
    memcpy(both + first.size, second.data, second.size);
    return both;
}

static bool stays_inside(Str name) {
    bool has_drive = name.size > 2 && name.data[1] == ':' && name.data[2] == '/';
    for (Str rest = name, part; str_split(&rest, '/', &part);) {
        if (str_is(part, "..")) {
            return false;
        }
    }
    return !has_drive && !str_starts(name, STR("/"));
}

static File *open_side_file(Folder *folder, Str within, Str name, const char *home, Error *error) {
    Arena *arena = folder->set->arena;
    if (name.size == 0 || name.size > LIMIT_PATH || memchr(name.data, 0, name.size)) {
        error_set(error, "'%.*s' is no usable file name", STR_ARG(name));
        return nullptr;
    }
    // A model that was saved on Windows may name its side files with backslashes.
    Str slashed = path_slashed(arena, name);
    if (!stays_inside(slashed)) {
        error_set(error, "%.*s is refused: it is not inside the model's folder", STR_ARG(name));
        return nullptr;
    }
    const char *path = path_clean(arena, str(joined(arena, within, slashed)));
    File *file = folder->kind->open(folder, path, home ? home : "", error);
    if (!file) {
        return nullptr;
    }
    file_use(file);
    const char *placeholder = placeholder_kind(file->bytes);
    if (placeholder) {
        error_set(error, "%.*s is %s", STR_ARG(name), placeholder);
        return nullptr;
    }
    return file;
}

File *folder_file(Folder *folder, Str name, Error *error) {
    return open_side_file(folder, STR(""), name, nullptr, error);
}

File *file_sibling(File *file, Str name, Error *error) {
    if (!file->folder) {
        error_set(error, "%.*s is missing: a model in memory has no side files", STR_ARG(name));
        return nullptr;
    }
    Str within = str_slice(str(file->name), 0, strlen(file->name) - file_base_name(file).size);
    File *sibling = open_side_file(file->folder, within, name, file->home, error);
    if (!sibling && file->unwrapped) {
        Str wrapped_name = str(joined(file->arena, name, STR(".gz")));
        File *wrapped = open_side_file(file->folder, within, wrapped_name, file->home, nullptr);
        sibling = wrapped ? compressed_content(wrapped, error) : nullptr;
    }
    return sibling;
}

File *file_companion(File *file, const char *extension, Error *error) {
    char *name = (char *)joined(file->arena, file_stem(file), str(extension));
    File *companion = file_sibling(file, str(name), error);
    if (companion) {
        return companion;
    }
    for (char *letter = name + file_stem(file).size; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    return file_sibling(file, str(name), nullptr);
}

typedef struct {
    const void *result;
    const char *message;
} Parsed;

const void *file_parsed(File *file, ContainerParse parse, Error *error) {
    Parsed *parsed = map_get_int(&file->cache, (uintptr_t)parse);
    if (!parsed) {
        Error why = {""};
        parsed = NEW(file->arena, Parsed);
        parsed->result = parse(file, &why);
        parsed->message = parsed->result ? "" : text_copy(file->arena, str(why.message));
        *map_slot_int(file->arena, &file->cache, (uintptr_t)parse) = parsed;
    }
    if (!parsed->result) {
        error_set(error, "%s", parsed->message);
    }
    return parsed->result;
}
