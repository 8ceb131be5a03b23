// Finds the model in a file, a folder or an archive, and the format that reads it.
#include "container/archive.h"
#include "container/compressed.h"
#include "container/folder.h"
#include "format/foreign.h"
#include "format/registry.h"

#define NAMES_IN_A_TIE 4

typedef struct {
    Score score;
    File *file;
    const Format *format;
    const File *cut_archive; // one around it that ends too soon
    // Instead of a format: why there is no model to read, starting with a path. With a score it
    // competes, as an archive of several models does. Neither is set for a file of no known kind.
    const char *trouble;
    bool recognised; // the trouble says what the file is
} Choice;

static Choice choose_in_folder(Folder *folder);

static Choice no_model(const File *file, const char *why) {
    return (Choice){.trouble = text_format(file->arena, "%s: %s", file->path, why),
                    .recognised = true};
}

static Choice best_probe(File *file) {
    Choice best = {.file = file};
    for (const Format *const *format = format_registry; *format; format++) {
        Score score = (*format)->probe(file);
        if (score > best.score) {
            best.score = score;
            best.format = *format;
        }
    }
    return best;
}

static Choice choose_in_file(File *file) {
    Error error;
    if (compressed_sniff(file->bytes)) {
        File *content = compressed_content(file, &error);
        return content ? choose_in_file(content) : no_model(file, error.message);
    }
    // A tar file's first member starts where HDF5 may after a user block.
    Choice choice = tar_sniff(file->bytes) ? (Choice){} : best_probe(file);
    const char *foreign = choice.score <= SCORE_GUESS ? foreign_kind(file) : nullptr;
    if (foreign) {
        return no_model(file, text_format(file->arena, "this is %s", foreign));
    }
    if (!choice.format && archive_sniff(file->bytes)) {
        Folder *members = archive_of(file, &error);
        choice = members ? choose_in_folder(members) : no_model(file, error.message);
    }
    if (file->cut_off && choice.score == SCORE_NONE) {
        return no_model(file, "the archive is cut off or damaged, as an unfinished download is");
    }
    choice.cut_archive = file->cut_off ? file : choice.cut_archive;
    return choice;
}

typedef struct {
    Folder *folder;
    Choice best;
    size_t best_level;
    NameVec tied;
    const char *named_trouble; // about the first file that is known to be something else
} Search;

static void consider(Search *search, const char *name, size_t level, bool follow_any_link) {
    Error error;
    Arena *arena = search->folder->set->arena;
    File *file = folder_candidate(search->folder, name, follow_any_link, &error);
    Choice choice = {.recognised = follow_any_link};
    if (file) {
        choice = choose_in_file(file);
    } else {
        choice.trouble = text_format(arena, "%s: %s", search->folder->path, error.message);
    }
    if (choice.score > search->best.score) {
        search->best = choice;
        search->best_level = level;
        search->tied.count = 0;
    }
    if (choice.score == SCORE_NONE) {
        bool is_first = choice.recognised && !search->named_trouble;
        search->named_trouble = is_first ? choice.trouble : search->named_trouble;
    } else if (choice.score == search->best.score && level == search->best_level) {
        vec_push(arena, &search->tied, name);
    }
}

// Nearest files first, so that a model beside a large data set is found without listing it.
static void search_levels(Search *search, bool follow_any_link) {
    for (size_t level = 0; level < LIMIT_FOLDER_DEPTH && search->best.score < SCORE_MODEL;
         level++) {
        NameVec names = folder_level(search->folder, level);
        for (size_t i = 0; i < names.count; i++) {
            consider(search, names.items[i], level, follow_any_link);
            if (search->best.score == SCORE_MODEL && search->tied.count > NAMES_IN_A_TIE) {
                return;
            }
        }
    }
}

static Choice several_models(const Search *search) {
    const Folder *folder = search->folder;
    Out text = out_to_memory(folder->set->arena);
    out_format(&text, "%s: holds several models (", folder->path);
    for (size_t i = 0; i < search->tied.count && i < NAMES_IN_A_TIE; i++) {
        out_format(&text, "%s%.100s", i > 0 ? ", " : "", search->tied.items[i]);
    }
    out_format(&text, "%s); open one, such as %s%s",
               search->tied.count > NAMES_IN_A_TIE ? ", ..." : "", folder->prefix,
               search->tied.items[0]);
    return (Choice){.score = search->best.score, .trouble = out_terminated(&text)};
}

static Choice choose_in_folder(Folder *folder) {
    Search search = {folder};
    search_levels(&search, false);
    if (search.best.score < SCORE_WEIGHTS) {
        // The model itself may be a link to elsewhere, as in a Hugging Face cache.
        search = (Search){folder};
        search_levels(&search, true);
    }
    if (search.best.score <= SCORE_GUESS && search.named_trouble) {
        return (Choice){.trouble = search.named_trouble, .recognised = true};
    }
    if (search.best.score == SCORE_NONE) {
        return (Choice){.trouble =
                            text_format(folder->set->arena, "%s: holds no model that nnlens reads",
                                        folder->path)};
    }
    // Any part leads its reader to the whole.
    bool ties = search.tied.count > 1 && search.best.score != SCORE_PART;
    return ties ? several_models(&search) : search.best;
}

static bool read_choice(Choice choice, Builder *builder, Error *error) {
    if (!choice.file) {
        return fail(error, "%s", choice.trouble);
    }
    if (!choice.format) {
        foreign_explain(choice.file, error);
        return fail(error, "%s: %s", choice.file->path, error->message);
    }
    file_use(choice.file);
    builder->format = choice.format->id;
    builder->title = choice.format->title;
    bool is_read = choice.format->read(choice.file, builder, error);
    const File *suspect = choice.cut_archive ? choice.cut_archive : choice.file;
    bool is_damaged = !is_read || builder->warning_counts[NNL_MISSING_DATA] > 0;
    const char *sign = choice.cut_archive ? "is cut off or damaged, as an unfinished download is"
                                          : foreign_unfinished(suspect, is_damaged);
    if (!is_read) {
        return sign ? fail(error, "%s: %s (the %s %s)", choice.file->path, error->message,
                           choice.cut_archive ? "archive" : "file", sign)
                    : fail(error, "%s: %s", choice.file->path, error->message);
    }
    if (sign) {
        builder_warn(builder, NNL_MISSING_DATA, "%s %s", suspect->path, sign);
    }
    return true;
}

bool format_read_file(File *file, Builder *builder, Error *error) {
    return read_choice(choose_in_file(file), builder, error);
}

bool format_read_folder(Folder *folder, Builder *builder, Error *error) {
    return read_choice(choose_in_folder(folder), builder, error);
}
