#include "container/placeholder.h"

static bool starts_nocase(Str text, const char *prefix) {
    return str_is_nocase(str_slice(text, 0, strlen(prefix)), prefix);
}

// Any declaration and comments may come before a page's first tag.
static Str skip_prolog(Str text) {
    for (;;) {
        text = str_trim(text);
        Str closer = str_starts(text, STR("<!--")) ? STR("-->") : STR("?>");
        bool skips = str_starts(text, STR("<!--")) || str_starts(text, STR("<?xml"));
        const char *end = skips ? memmem(text.data, text.size, closer.data, closer.size) : nullptr;
        if (!end) {
            return text;
        }
        text = str_slice(text, (size_t)(end - text.data) + closer.size, text.size);
    }
}

const char *placeholder_kind(Str bytes) {
    Str head = str_skip_bom(str_slice(bytes, 0, 4096));
    if (str_starts(head, STR("version https://git-lfs.github.com/spec/"))) {
        return "a Git LFS pointer, not the data: run `git lfs pull` in its repository";
    }
    if (str_starts(head, STR("/annex/objects/"))) {
        return "a git-annex pointer, not the data: run `git annex get` in its repository";
    }
    Str markup = skip_prolog(head);
    if (starts_nocase(markup, "<!doctype html") || starts_nocase(markup, "<html") ||
        starts_nocase(markup, "<head>")) {
        return "a web page (HTML) saved in place of the data: download the raw file";
    }
    if (str_starts(markup, STR("<Error><Code>"))) {
        return "a server's error message saved in place of the data: download the file again";
    }
    return nullptr;
}

const char *const download_suffixes[] = {".crdownload", ".part",       ".partial",
                                         ".download",   ".incomplete", nullptr};
