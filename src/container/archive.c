#include "container/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "base/cursor.h"
#include "base/number.h"
#include "container/deflated.h"
#include "container/folder.h"
#include "container/unpacked.h"

#define MAX_LINK_HOPS 8
#define UNPACK_STEP ((size_t)1 << 16)
// Going back means reading every header again, so after this many times members are unpacked as
// they are passed.
#define FREE_RESTARTS 4

typedef struct {
    const char *name;   // as a clean path; null if it makes none
    Str key;            // the name as it is stored
    size_t position;    // among the headers
    const char *target; // for a link, the name of the member that it leads to
    bool in_place;
    Str bytes;
    const Deflated *deflated; // until that way has been tried
    File *file;
    const char *trouble; // why it could not be unpacked
} Member;

typedef struct {
    struct archive *archive;
    locale_t utf8; // libarchive gives names in the locale's encoding, or not at all
    size_t position;
    Arena *arena;
    bool passed_damage;
} Reader;

typedef struct {
    Folder folder;
    File *file;
    Map by_name, by_position;
    VEC(Member *) members;
    Reader *unpacker; // left where the last member ended, since it only moves forward
    size_t restarts, damaged;
    LazyMembers lazy;
} Archive;

bool zip_sniff(Str bytes) {
    // A writer that was ready to split the archive leaves a mark before it.
    bool is_marked = str_starts(bytes, STR("PK00")) || str_starts(bytes, STR("PK\7\10"));
    bytes = str_slice(bytes, is_marked ? 4 : 0, bytes.size);
    return str_starts(bytes, STR("PK\3\4")) || str_starts(bytes, STR("PK\5\6"));
}

bool tar_sniff(Str bytes) {
    return str_is(str_slice(bytes, 257, 262), "ustar");
}

static void close_reader(void *resource) {
    Reader *reader = resource;
    archive_read_free(reader->archive);
    if (reader->utf8) {
        freelocale(reader->utf8);
    }
}

// A checksum reads every byte, so listing, which only finds stored members, goes without.
static Reader *open_reader(File *file, bool checks_sums) {
    Arena *arena = arena_new(file->arena);
    Reader *reader = NEW(arena, Reader);
    arena_defer(arena, close_reader, reader);
    *reader = (Reader){archive_read_new(), newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), 0, arena};
    if (!reader->archive) {
        bail("out of memory");
    }
    if (zip_sniff(file->bytes)) {
        archive_read_support_format_zip(reader->archive);
        archive_read_set_format_option(reader->archive, "zip", "ignorecrc32",
                                       checks_sums ? nullptr : "1");
    } else {
        archive_read_support_format_tar(reader->archive);
    }
    archive_read_open_memory(reader->archive, file->bytes.data, file->bytes.size);
    return reader;
}

static const char *reader_trouble(const Reader *reader) {
    const char *message = archive_error_string(reader->archive);
    return message ? message : "it ends too soon";
}

typedef struct {
    Str name, link;
    bool is_file, is_hard_link, is_encrypted;
    int64_t size; // NNL_UNKNOWN if the header does not say
} Header;

// ARCHIVE_OK, ARCHIVE_EOF or a failure.
static int next_header(Reader *reader, Header *header) {
    locale_t before = uselocale(reader->utf8);
    struct archive_entry *entry;
    int status;
    // Each try passes one block of a tar that is no header, until the next member is found.
    while ((status = archive_read_next_header(reader->archive, &entry)) == ARCHIVE_RETRY) {
        reader->passed_damage = true;
    }
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const char *hard_link = archive_entry_hardlink(entry);
        *header = (Header){.name = str(archive_entry_pathname(entry)),
                           .link = str(hard_link ? hard_link : archive_entry_symlink(entry)),
                           .is_file = archive_entry_filetype(entry) == AE_IFREG,
                           .is_hard_link = hard_link != nullptr,
                           .is_encrypted = archive_entry_is_data_encrypted(entry),
                           .size = archive_entry_size_is_set(entry) ? archive_entry_size(entry)
                                                                    : NNL_UNKNOWN};
        status = ARCHIVE_OK;
        reader->position++;
    }
    uselocale(before);
    return status;
}

// ---- Listing ----

// libarchive hands back a pointer into the mapping for a stored member.
static void find_data(const File *file, Reader *reader, const Header *header, Member *member) {
    const void *block;
    size_t size;
    la_int64_t offset;
    bool packed = zip_sniff(file->bytes) &&
                  !str_contains(str(archive_format_name(reader->archive)), STR("uncompressed"));
    Deflated deflated;
    if (packed && header->size >= 0 &&
        deflated_at(file->bytes, (size_t)archive_filter_bytes(reader->archive, 0),
                    (uint64_t)header->size, &deflated)) {
        member->deflated = arena_copy(file->arena, &deflated, 1, sizeof deflated);
    }
    if (packed || archive_read_data_block(reader->archive, &block, &size, &offset) != ARCHIVE_OK) {
        return;
    }
    size_t start = (uintptr_t)block - (uintptr_t)file->bytes.data;
    if (offset == 0 && start <= file->bytes.size &&
        ((int64_t)size == header->size || start + size == file->bytes.size)) {
        member->in_place = true;
        member->bytes = (Str){block, size};
    }
}

static const char *link_target(Arena *arena, const char *name, const Header *header) {
    int within = (int)(strlen(name) - str_after_last(str(name), '/').size);
    const char *path = text_format(arena, "%.*s%.*s", header->is_hard_link ? 0 : within, name,
                                   (int)header->link.size, header->link.data);
    const char *target =
        str_starts(header->link, STR("/")) ? nullptr : path_clean(arena, str(path));
    return target ? target : "";
}

// Windows tools write backslashes, which libarchive turns only in names that are UTF-8.
static const char *member_name(Arena *arena, const Header *header) {
    return header->name.size <= LIMIT_PATH ? path_clean(arena, path_slashed(arena, header->name))
                                           : nullptr;
}

static void add_member(Archive *archive, Reader *reader, const Header *header) {
    Arena *arena = archive->file->arena;
    const char *name = member_name(arena, header);
    name = name && *name ? name : nullptr;
    if (header->link.size > 0 ? !name : !header->is_file) {
        return;
    }
    // A later member of the same name replaces the earlier one, as it does when unpacking.
    Member *member = map_get(&archive->by_name, str(name));
    if (!member || !str_equal(member->key, header->name)) {
        member = NEW(arena, Member);
        vec_push(arena, &archive->members, member);
    }
    if (name) {
        map_put(arena, &archive->by_name, str(name), member);
    }
    Str key = {arena_copy(arena, header->name.data, header->name.size, 1), header->name.size};
    *member = (Member){.name = name, .key = key, .position = reader->position};
    *map_slot_int(arena, &archive->by_position, reader->position) = member;
    if (header->is_encrypted) {
        member->trouble = "it is encrypted: unpack it with its password first";
    } else if (header->link.size > 0) {
        member->target = link_target(arena, name, header);
    } else {
        find_data(archive->file, reader, header, member);
    }
}

static void fill_levels(Archive *archive) {
    Folder *folder = &archive->folder;
    folder->level_count = LIMIT_FOLDER_DEPTH;
    for (size_t i = 0; i < archive->members.count; i++) {
        const char *name = archive->members.items[i]->name;
        size_t parts = 0;
        bool hidden = map_get(&archive->by_name, str(name)) != archive->members.items[i];
        for (Str rest = str(name), part; str_split(&rest, '/', &part); parts++) {
            hidden |= name_is_hidden(part);
        }
        if (!hidden && parts <= LIMIT_FOLDER_DEPTH) {
            vec_push(folder->set->arena, &folder->levels[parts - 1], name);
        }
    }
}

// ---- Opening a member ----

// Gives ARCHIVE_OK, or how it failed.
static la_ssize_t read_content(Archive *archive, const Header *header, Member *member) {
    File *file = archive->file;
    struct archive *source = archive->unpacker->archive;
    la_int64_t start = archive_filter_bytes(source, 0);
    // A stated size is refused at once if it is too large, but never trusted.
    uint64_t paid = header->size > 0 ? (uint64_t)header->size : 0;
    unpack_spend(file->set, paid);
    Unpacked *bytes = unpacked_new(file->arena);
    for (;;) {
        unpacked_reserve(bytes, min_u64(bytes->size + paid + 1, UNPACK_STEP));
        la_ssize_t got = archive_read_data(source, bytes->data + bytes->size,
                                           min_u64(bytes->capacity - bytes->size, 1 << 24));
        if (got <= 0) {
            member->bytes = (Str){bytes->data, bytes->size};
            bool is_last = member == archive->members.items[archive->members.count - 1];
            return file->cut_off && is_last && bytes->size > 0 ? ARCHIVE_OK : got;
        }
        bytes->size += (size_t)got;
        if (bytes->size > paid) {
            unpack_check(bytes->size, (uint64_t)(archive_filter_bytes(source, 0) - start));
            unpack_spend(file->set, bytes->size - paid);
            paid = bytes->size;
        }
    }
}

static void close_unpacker(Archive *archive) {
    arena_free(archive->unpacker->arena);
    archive->unpacker = nullptr;
    archive->restarts++;
}

static void settle(Archive *archive, Member *member, la_ssize_t status) {
    member->in_place = status == ARCHIVE_OK;
    if (member->in_place) {
        return;
    }
    Str trouble = str_trim(str(reader_trouble(archive->unpacker)));
    member->trouble = text_copy(archive->file->arena, trouble);
    if (status == ARCHIVE_FATAL) {
        close_unpacker(archive);
        if (++archive->damaged > LIMIT_DAMAGED_MEMBERS) {
            bail("the archive holds more than the limit of %d damaged files",
                 LIMIT_DAMAGED_MEMBERS);
        }
    }
}

static bool awaits_unpacking(const Member *member) {
    return member && !member->in_place && !member->trouble && !member->target;
}

// A member that is damaged or too large is left to libarchive, whose reading tells which.
static void unpack_deflated(const File *file, Member *member) {
    const Deflated *deflated = member->deflated;
    member->deflated = nullptr;
    Arena *owner = arena_new(file->arena);
    Unpacked *bytes = unpacked_new(owner);
    member->in_place = unpack_is_allowed(file->set, deflated->size) &&
                       unpacked_try_reserve(bytes, deflated->size) &&
                       deflated_unpack(deflated, bytes->data);
    if (member->in_place) {
        unpack_spend(file->set, deflated->size);
        member->bytes = (Str){bytes->data, deflated->size};
    } else {
        arena_free(owner);
    }
}

static void unpack_member(Archive *archive, Member *wanted) {
    if (awaits_unpacking(wanted) && wanted->deflated) {
        unpack_deflated(archive->file, wanted);
    }
    while (awaits_unpacking(wanted)) {
        if (archive->unpacker && archive->unpacker->position >= wanted->position) {
            close_unpacker(archive);
        }
        if (!archive->unpacker) {
            archive->unpacker = open_reader(archive->file, true);
        }
        Header header;
        if (next_header(archive->unpacker, &header) != ARCHIVE_OK) {
            settle(archive, wanted, ARCHIVE_FATAL);
            return;
        }
        size_t position = archive->unpacker->position;
        Member *member = map_get_int(&archive->by_position, position);
        if (awaits_unpacking(member) && member->position == position &&
            (member == wanted || archive->restarts > FREE_RESTARTS)) {
            settle(archive, member, read_content(archive, &header, member));
        }
    }
}

// `named` is null for a name that the archive lacks.
static File *file_of(Archive *archive, Member *named, const char *name, Error *error) {
    Member *member = named;
    for (int hops = 0; member && member->target; hops++) {
        member = hops < MAX_LINK_HOPS ? map_get(&archive->by_name, str(member->target)) : nullptr;
    }
    if (!member) {
        error_set(error, "%.200s %s", name,
                  named ? "is refused: it is a link to no file in the archive" : "is missing");
        return nullptr;
    }
    unpack_member(archive, member);
    if (member->trouble) {
        error_set(error, "%.200s cannot be unpacked: %s", name, member->trouble);
        return nullptr;
    }
    if (!named->file) {
        named->file =
            folder_new_file(&archive->folder, named->name ? named->name : name, member->bytes);
        named->file->depth = file_inside(archive->file, member->bytes)->depth;
        named->file->stamp = archive->file->stamp;
    }
    return named->file;
}

static File *open_member(Folder *folder, const char *name, const char *home, Error *error) {
    (void)home; // links lead only to other members
    Archive *archive = (Archive *)folder;
    return file_of(archive, map_get(&archive->by_name, str(name)), name, error);
}

size_t archive_count(const Folder *members) {
    return ((const Archive *)members)->members.count;
}

Str archive_key(const Folder *members, size_t index) {
    return ((const Archive *)members)->members.items[index]->key;
}

File *archive_member(Folder *members, size_t index, Error *error) {
    Archive *archive = (Archive *)members;
    Member *member = archive->members.items[index];
    return file_of(archive, member, text_copy(archive->file->arena, member->key), error);
}

Str archive_peek(const Folder *members, size_t index, char *out, size_t room) {
    const Archive *archive = (const Archive *)members;
    const Member *member = archive->members.items[index];
    bool is_worth_it = awaits_unpacking(member) && member->deflated && !archive->file->cut_off &&
                       member->deflated->size > 4 * room;
    return is_worth_it ? deflated_start(member->deflated, out, room) : STR("");
}

Blob archive_blob(Folder *members, size_t index) {
    Archive *archive = (Archive *)members;
    const Deflated *deflated = archive->members.items[index]->deflated;
    unpack_spend(archive->file->set, deflated->size);
    return deflated_blob(archive->file->arena, &archive->lazy, *deflated);
}

// ---- The archive ----

// From one of the records that end a zip on, or empty.
static Str zip_end(Str bytes, Str signature) {
    size_t longest_end = 56 + 20 + 22 + 0xFFFF;
    Str tail = str_slice(bytes, bytes.size > longest_end ? bytes.size - longest_end : 0, SIZE_MAX);
    const char *found = memmem(tail.data, tail.size, signature.data, signature.size);
    return str_slice(tail, found ? (size_t)(found - tail.data) : tail.size, tail.size);
}

// As zip64 states it, or 0. libarchive reads the whole directory before it gives the first member.
static uint64_t stated_member_count(Str bytes) {
    Cursor end = {zip_end(bytes, STR("PK\6\6\54\0\0\0\0\0\0\0"))};
    cursor_take(&end, 32);
    return cursor_u64(&end);
}

static void check_member_count(uint64_t count) {
    if (count > LIMIT_MEMBERS) {
        bail("the archive holds more than the limit of %d files", LIMIT_MEMBERS);
    }
}

static const void *parse_archive(File *file, Error *error) {
    static const FolderKind kind = {open_member, nullptr};
    if (!archive_sniff(file->bytes)) {
        error_set(error, "not a zip or tar archive");
        return nullptr;
    }
    Archive *archive = NEW(file->arena, Archive);
    archive->file = file;
    archive->folder = (Folder){.kind = &kind,
                               .set = file->set,
                               .path = file->path,
                               .prefix = text_format(file->arena, "%s/", file->path),
                               .home = ""};
    check_member_count(zip_sniff(file->bytes) ? stated_member_count(file->bytes) : 0);
    Reader *reader = open_reader(file, false);
    Header header;
    int status;
    while ((status = next_header(reader, &header)) == ARCHIVE_OK) {
        check_member_count(reader->position);
        add_member(archive, reader, &header);
    }
    fill_levels(archive);
    file->cut_off |= status != ARCHIVE_EOF || reader->passed_damage ||
                     (zip_sniff(file->bytes) && zip_end(file->bytes, STR("PK\5\6")).size == 0);
    if (file->cut_off && archive->members.count == 0) {
        error_set(error, "the archive is cut off or damaged: %s", reader_trouble(reader));
        archive = nullptr;
    }
    arena_free(reader->arena);
    return archive;
}

Folder *archive_of(File *file, Error *error) {
    return (Folder *)file_parsed(file, parse_archive, error);
}
