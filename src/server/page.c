#include "server/page.h"

#include <zlib.h>

#include "scene/wire.h"
#include "server/assets.h"
#include "server/details.h"
#include "server/records.h"

static void out_base64(Out *out, Str bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = bytes.size - at < 3 ? bytes.size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) {
            bits |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
        }
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++) {
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        }
        out_bytes(out, (Str){group, sizeof group});
    }
}

const char *page_policy(Arena *arena, bool is_served) {
    Out out = out_to_memory(arena);
    out_text(&out, "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
                   "require-trusted-types-for 'script'; script-src 'sha256-");
    out_base64(&out, asset_script_hash);
    out_text(&out, "'; style-src 'sha256-");
    out_base64(&out, asset_style_hash);
    out_text(&out, is_served ? "'; connect-src 'self'; frame-ancestors 'none'" : "'");
    return out_terminated(&out);
}

// No text of a model is in the markup: all of it is inside the replies, in Base64.
static void write_document(Out *out, PageReplies replies, bool is_served) {
    out_text(out, "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n");
    if (!is_served) {
        out_format(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n",
                   page_policy(out->arena, false));
    }
    out_text(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>nnlens</title><link rel=\"icon\" href=\"data:,\">\n"
                  // No blank frame is painted before the script has run.
                  "<link rel=\"expect\" href=\"#end\" blocking=\"render\">\n<style>");
    out_bytes(out, asset_style);
    out_format(out, "</style></head>\n<body data-mode=\"%s\">\n", is_served ? "served" : "export");
    for (size_t i = 0; i < replies.count; i++) {
        out_format(out, "<script type=\"text/plain\" data-reply=\"%s\">", replies.items[i].name);
        out_base64(out, replies.items[i].bytes);
        out_text(out, "</script>\n");
    }
    out_text(out, "<noscript>This page needs JavaScript.</noscript>\n<script>");
    out_bytes(out, asset_script);
    out_text(out, "</script><i id=\"end\"></i></body></html>\n");
}

void page_write(Out *out, PageReplies replies) {
    write_document(out, replies, true);
}

// Compresses what has been written to `draft`, and empties it.
static void enclose(PageReplies *replies, const char *name, JsonWriter *draft) {
    Out *out = draft->out;
    uLongf size = compressBound(out->size);
    char *packed = NEW_ARRAY(out->arena, char, size);
    if (compress2((Bytef *)packed, &size, (const Bytef *)out->data, out->size, 3) != Z_OK) {
        bail("out of memory");
    }
    vec_push(out->arena, replies, (PageReply){name, {packed, size}});
    out->size = 0;
    *draft = (JsonWriter){out};
}

// The page cannot lay out, so it gets a second scene to unfold to. Null if nothing is folded.
static const Scene *expanded(Arena *arena, const Outline *outline, const bool *open,
                             const SceneOptions *options) {
    const bool *all = scene_opening(arena, outline, &(SceneOptions){.expand = true});
    bool differs = false;
    for (uint32_t item = 0; item < outline->item_count; item++) {

        differs |= all[item] && !open[item];
    }
    return differs ? scene_build(arena, outline, all, options) : nullptr;
}

void page_export(Out *out, const Scene *scene, const bool *open, const SceneOptions *options) {
    Arena *arena = arena_new(out->arena);
    const Outline *outline = scene->outline;
    PageReplies replies = {};
    Out bytes = out_to_memory(arena);
    JsonWriter draft = {&bytes};
    records_summary(&draft, outline->model, options, options->dark ? "dark" : nullptr);
    enclose(&replies, "summary", &draft);
    records_layers(&draft, outline->model);
    enclose(&replies, "layers", &draft);
    records_topology(&draft, outline->model);
    enclose(&replies, "topology", &draft);
    details_everything(&draft, outline->model);
    enclose(&replies, "details", &draft);
    wire_outline(&bytes, outline, open);
    enclose(&replies, "outline", &draft);
    wire_scene(&bytes, scene);
    enclose(&replies, "scene", &draft);
    const Scene *second = expanded(arena, outline, open, options);
    if (second) {
        wire_scene(&bytes, second);
        enclose(&replies, "expanded", &draft);
    }
    write_document(out, replies, false);
    arena_free(arena);
}
