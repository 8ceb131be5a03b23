#include "scene/cairo_library.h"

#include <dlfcn.h>
#include <stdio.h>

#define CAIRO_LIBRARY "libcairo.so.2"

static void *find(void *library, const char *name, const char **missing) {
    void *function = dlsym(library, name);
    *missing = function ? *missing : name;
    return function;
}

// The library stays loaded: it keeps caches, and is not made to be unloaded.
bool cairo_library_load(Cairo *cairo, Error *error) {
    void *library = dlopen(CAIRO_LIBRARY, RTLD_LAZY);
    if (!library) {
        return fail(error, "PNG and PDF need the cairo library: %s", dlerror());
    }
    const char *missing = nullptr;
#define X(name) cairo->name = (typeof(cairo->name))find(library, "cairo_" #name, &missing);
    CAIRO_FUNCTIONS(X)
#undef X
#define X(name) cairo->name = (typeof(cairo->name))find(library, "Fc" #name, &missing);
    FONTCONFIG_FUNCTIONS(X)
#undef X
    cairo->png_write =
        (typeof(cairo->png_write))find(library, "png_image_write_to_memory", &missing);
    return !missing || fail(error, CAIRO_LIBRARY " lacks %s", missing);
}

void cairo_library_family(const Cairo *cairo, uint32_t character, char family[FAMILY_SIZE]) {
    snprintf(family, FAMILY_SIZE, "sans\\-serif:charset=%x", character);
    FcPattern *wanted = cairo->NameParse((const FcChar8 *)family);
    family[0] = '\0';
    if (!wanted) {
        return;
    }
    cairo->ConfigSubstitute(nullptr, wanted, FcMatchPattern);
    cairo->DefaultSubstitute(wanted);
    FcResult result;
    FcPattern *match = cairo->FontMatch(nullptr, wanted, &result);
    if (match) {
        FcChar8 *name;
        if (cairo->PatternGetString(match, FC_FAMILY, 0, &name) == FcResultMatch) {
            snprintf(family, FAMILY_SIZE, "%s", (const char *)name);
        }
        cairo->PatternDestroy(match);
    }
    cairo->PatternDestroy(wanted);
}

#ifdef NNLENS_SANITIZED
// fontconfig keeps its caches behind offsets, which the leak checker takes for lost memory.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
NNL_API const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}

NNL_API const char *__lsan_default_options(void);
const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif
