// The viewer's page as one piece of HTML, with its style, its script and some replies inside.
#pragma once

#include "scene/scene.h"

// What the page would otherwise ask a server for.
typedef struct {
    const char *name;
    Str bytes;
} PageReply;
typedef VEC(PageReply) PageReplies;

// For the server to send.
void page_write(Out *out, PageReplies replies);

// A file that needs no server. It shows the scene, which was built from `open` and `options`, and
// can be searched and inspected. It holds no values of tensors.
void page_export(Out *out, const Scene *scene, const bool *open, const SceneOptions *options);

// Only the page's own script and style may run, and only a served page may make requests.
const char *page_policy(Arena *arena, bool is_served);
