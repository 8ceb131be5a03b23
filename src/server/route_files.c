// The page itself, and the routes that list, add and close files.
#include "server/opening.h"
#include "server/page.h"
#include "server/request.h"

enum {
    NEWS_MILLISECONDS = 25000,
    // A model that is ready this soon, and is this small, comes with the page and saves it a trip.
    PAGE_WAIT_MILLISECONDS = 40,
    PAGE_REPLY_BYTES = 400 << 10
};

static void write_state(JsonWriter *json, LibraryState state) {
    static const char *const stages[] = {"reading", "preparing", "ready", "changed", "failed"};
    jsonw_object(json, nullptr);
    jsonw_uint(json, "revision", state.revision);
    jsonw_array(json, "files");
    for (size_t i = 0; i < state.files.count; i++) {
        const FileState *file = &state.files.items[i];
        jsonw_object(json, nullptr);
        jsonw_uint(json, "file", file->file);
        jsonw_text(json, "name", file->name);
        jsonw_text(json, "stage", stages[file->stage]);
        jsonw_index(json, "model", file->model);
        jsonw_text(json, "error", file->error);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}

static void enclose_opening(Request *request, PageReplies *replies, uint32_t model) {
    Arena *arena = request->arena;
    Snapshot *snapshot = library_hold(arena, request->library, model);
    if (!snapshot) {
        return;
    }
    const Opening *opening = opening_of(snapshot, request->options);
    const PageReply parts[] = {
        {"summary", opening->summary}, {"outline", opening->outline}, {"scene", opening->scene}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].bytes.size <= PAGE_REPLY_BYTES) {
            const char *name = text_format(arena, "%s?model=%u", parts[i].name, model);
            vec_push(arena, replies, (PageReply){name, parts[i].bytes});
        }
    }
}

static bool answer_page(Request *request, Error *error) {
    (void)error;
    LibraryState state =
        library_await(request->arena, request->library, STAGE_READY, PAGE_WAIT_MILLISECONDS);
    Out files = out_to_memory(request->arena);
    write_state(&(JsonWriter){&files}, state);
    PageReplies replies = {};
    vec_push(request->arena, &replies, (PageReply){"files", out_str(&files)});
    if (state.files.count > 0) {
        enclose_opening(request, &replies, state.files.items[0].model);
    }
    request->type = "text/html; charset=utf-8";
    page_write(request->out, replies);
    return true;
}

// Waits until the list is no longer as it was at the revision "known".
static bool answer_files(Request *request, Error *error) {
    uint32_t known = NNL_NONE;
    if (request_text(request, "known") &&
        !request_index(request, "known", NNL_NONE, &known, error)) {
        return false;
    }
    write_state(request->json,
                library_state(request->arena, request->library, known, NEWS_MILLISECONDS));
    return true;
}

// The name is only shown: no path is made from it.
static bool answer_upload(Request *request, Error *error) {
    Str name = str(request_text(request, "name"));
    if (name.size == 0) {
        return fail(error, "an upload needs a name");
    }
    const char *shown = text_copy(request->arena, name);
    uint32_t file = library_add_descriptor(request->library, request->upload->descriptor, shown);
    request->upload->descriptor = -1;
    jsonw_uint(request->json, nullptr, file);
    return true;
}

static bool answer_close(Request *request, Error *error) {
    uint32_t file;
    if (!request_index(request, "file", NNL_NONE, &file, error)) {
        return false;
    }
    jsonw_null(request->json, nullptr);
    return library_remove(request->library, file) || fail(error, "that file is not open");
}

const Route file_routes[] = {
    {"GET", "", ROUTE_PLAIN, answer_page},
    {"GET", "files", ROUTE_PLAIN, answer_files},
    {"POST", "files", ROUTE_UPLOAD, answer_upload},
    {"DELETE", "files", ROUTE_PLAIN, answer_close},
    {},
};
