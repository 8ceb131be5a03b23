// The bytes that readers see. A file is mapped from disk, a member of an archive, or memory, and
// it finds its side files in the same way wherever it lies. All of it lives in the model's arena.
#pragma once

#include "base/map.h"

typedef struct Folder Folder;
typedef struct FileSet FileSet;

typedef struct {
    Arena *arena;
    const char *path; // for messages: "models/net.keras/config.json"
    const char *name; // within its folder or archive: "config.json", "sub/model.xml"
    Str bytes;
    Folder *folder; // null for memory
    FileSet *set;
    int depth; // how many archives are around it
    Map cache;
    const char *home;    // on disk: the folder where it really lies, once links are followed
    struct Stamp *stamp; // on disk: how it was when it was mapped
    bool unwrapped;      // it came out of gzip, and its side files may too
    bool cut_off;        // an archive or compressed stream that was found to end too soon
} File;

// The files of one model. It answers what nnl_changed asks.
FileSet *file_set_new(Arena *arena);
File *file_in_memory(FileSet *set, const char *name, Str bytes);

// A file over bytes that `outer` holds or yields, such as an archive inside a pickle.
File *file_inside(File *outer, Str bytes);

// Whether its bytes lie in a file that we mapped, so that their pages can be dropped and read
// again.
bool file_is_mapped(const File *file);

// Unmaps the pages that reading has brought in; they come back when they are next touched. The
// kernel maps up to 2 MB around each byte that is read, so a reader that hops from header to header
// through a large file calls this now and then.
void file_release_pages(const File *file);

// The last part of the name, and that without its extension.
Str file_base_name(const File *file);
Str file_stem(const File *file);

// The side file at `name`, relative to the folder that `file` is in. On failure it gives null and
// a message such as "model.bin is missing". A name with ".." or an absolute path is refused, and
// so is a link that leads out of the model's folder. Asking twice gives the same File.
File *file_sibling(File *file, Str name, Error *error);
// The same for the file's stem and another extension (".bin"), in lower or upper case.
File *file_companion(File *file, const char *extension, Error *error);

typedef VEC(const char *) NameVec;

// Names of the files in a folder or archive and below it, nearest first, and then in natural order
// for a folder and in stored order for an archive. Hidden files and __MACOSX are left out.
NameVec folder_list(Folder *folder);
// As file_sibling, relative to the top of the folder.
File *folder_file(Folder *folder, Str name, Error *error);

// Parses a container once for all probes and the reader. `parse` gives null and a message if the
// file is not of its kind or is broken, and that is remembered too. `error` may be null.
typedef const void *(*ContainerParse)(File *file, Error *error);
const void *file_parsed(File *file, ContainerParse parse, Error *error);
